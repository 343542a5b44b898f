// The keyboard. A key is left to the control that has the focus, if that control uses it.
const LONG_STEP = 10; // frames, with Shift

function pictureKeys() {
  return {
    "+": () => zoomBy(ZOOM_STEP), "=": () => zoomBy(ZOOM_STEP), "-": () => zoomBy(1 / ZOOM_STEP), 0: () => zoomBy(0),
    w: () => pan(0, -PAN_STEP), a: () => pan(-PAN_STEP, 0), s: () => pan(0, PAN_STEP), d: () => pan(PAN_STEP, 0),
    h: () => byId("heat").click(),
  };
}

function videoKeys({ shiftKey, target }) {
  const step = shiftKey ? LONG_STEP : 1;
  return {
    " ": playOrPause,
    arrowleft: () => goTo(row - step), arrowright: () => goTo(row + step),
    n: () => goToEvent(1), p: () => goToEvent(-1),
    f: () => toggleComparison("flicker"), x: () => toggleComparison("difference"),
    escape: () => (compare(null), goTo(row)),
    ...(target === timeline && { home: () => goTo(0), end: () => goTo(lastRow) }),
  };
}

function isTaken({ key, target }) {
  if (target.matches("textarea, select")) return true;
  if (key === " ") return target.matches("button, summary, [type=checkbox]");
  return key.startsWith("Arrow") && target.matches("[type=range]");
}

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
  const action = { ...pictureKeys(), ...(video && ready && videoKeys(event)) }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
};

// A control that was worked with the pointer gives the keys back, so that Space then plays.
let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true));
addEventListener("keydown", () => (byPointer = false));
addEventListener("click", ({ target }) => byPointer && target.closest("button, summary, input")?.blur());
addEventListener("change", ({ target }) => byPointer && target.matches("select, input") && target.blur());
