"use strict";
const byId = (id) => document.getElementById(id);
// A row is one picture of the video. `times` holds the start of each, and then the video's end.
const { times, frames } = JSON.parse(byId("clock").textContent);
const video = byId("both");
const lastRow = times.length - 2;
const entries = [...document.querySelectorAll(".event")];
const starts = entries.map((entry) => Number(entry.dataset.row)).sort((a, b) => a - b);

const rowAt = (seconds) => Math.min(lastRow, Math.max(0, times.findLastIndex((t) => t <= seconds + 1e-5)));
const currentRow = () => rowAt(video.currentTime);

function showPosition() {
  const row = currentRow();
  document.querySelectorAll(".sides output").forEach((output, side) => {
    output.textContent = frames[side][row] < 0 ? "no frame" : `frame ${frames[side][row]}`;
  });
  byId("cursor").setAttribute("transform", `translate(${(1000 * video.currentTime) / times.at(-1)})`);
  byId("play").textContent = video.paused ? "Play" : "Pause";
}

// Aim inside the frame: on its very edge, rounding may show the one before.
function goTo(wanted) {
  const row = Math.max(0, Math.min(lastRow, wanted));
  video.pause();
  video.currentTime = times[row] + Math.min(0.004, (times[row + 1] - times[row]) / 2);
  showPosition();
}

function follow() {
  showPosition();
  if (!video.paused) requestAnimationFrame(follow);
}

const actions = {
  // A pause rejects a play that is still pending, which is no error here.
  play: () => (video.paused ? video.play().catch(() => {}) : video.pause()),
  back: () => goTo(currentRow() - 1),
  forward: () => goTo(currentRow() + 1),
  previous: () => goTo(starts.findLast((row) => row < currentRow()) ?? starts.at(-1) ?? currentRow()),
  next: () => goTo(starts.find((row) => row > currentRow()) ?? starts[0] ?? currentRow()),
};
const keys = { " ": "play", arrowleft: "back", arrowright: "forward", p: "previous", n: "next" };

function onKey(event) {
  const action = actions[keys[event.key.toLowerCase()]];
  const pressesButton = event.key === " " && event.target.tagName === "BUTTON";
  if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function enablePlayer() {
  for (const each of document.querySelectorAll(".player, #both")) each.hidden = false;
  byId("poster").hidden = byId("alone").hidden = true;
  video.onplay = follow;
  video.onpause = showPosition;
  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
  byId("timeline").onclick = (event) => {
    const box = byId("timeline").getBoundingClientRect();
    goTo(rowAt(((event.clientX - box.left) / box.width) * times.at(-1)));
  };
  for (const entry of entries) {
    entry.querySelector("button").onclick = () => {
      goTo(Number(entry.dataset.row));
      byId("viewer").scrollIntoView({ block: "nearest" });
    };
  }
  document.onkeydown = onKey;
  goTo(starts[0] ?? 0);
}

if (video.readyState) enablePlayer();
else video.addEventListener("loadedmetadata", enablePlayer, { once: true });
