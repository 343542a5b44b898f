// The analyst's marks and notes, by the `data-key` of what they are about. They are only ever text.
const handedOn = JSON.parse(byId("notes").textContent);
const storageKey = ["fzip", sha256, handedOn.exported ?? "original"].join(" ");
let notes = handedOn.notes ?? {};

function useStorage(action) {
  try {
    action();
  } catch {
    byId("storage").textContent = "This browser is not keeping your notes: export them before you close the page.";
    byId("storage").className = "notable";
  }
}

// It works on a copy of the page too, so that an export shows its notes without any script.
function showNote(subject) {
  const { mark = "", text = "" } = notes[subject.dataset.key] ?? {};
  subject.classList.toggle("noted", Boolean(mark || text));
  subject.querySelector(".note").textContent = text;
  for (const tag of all(".mark", subject)) Object.assign(tag, { textContent: mark, hidden: !mark });
  for (const button of all(".review button", subject)) press(button, button.value === mark);
}

function showTally(root) {
  const marks = all(".event.suspicious", root).map((event) => notes[event.dataset.key]?.mark || "not reviewed");
  const counts = [...new Set(marks)].sort().map((mark) => `${marks.filter((each) => each === mark).length} ${mark}`);
  root.querySelector("#tally").textContent = marks.length ? `Events: ${counts.join(", ")}.` : "";
}

function loadNotes() {
  useStorage(() => (notes = JSON.parse(localStorage.getItem(storageKey)) ?? notes));
  for (const subject of all("[data-key]")) {
    showNote(subject);
    subject.querySelector("textarea").value = notes[subject.dataset.key]?.text ?? "";
  }
  for (const review of all(".noted .review")) review.open = true;
  showTally(document);
}

function changeNote(control, change) {
  const subject = control.closest("[data-key]"), { key } = subject.dataset;
  notes[key] = { ...notes[key], ...change };
  useStorage(() => localStorage.setItem(storageKey, JSON.stringify(notes)));
  showNote(subject);
  showTally(document);
}

onClick(".review button", (button) => changeNote(button, { mark: isPressed(button) ? "" : button.value }));
for (const area of all("textarea")) area.oninput = () => changeNote(area, { text: area.value });
addEventListener("storage", (event) => event.key === storageKey && loadNotes()); // another tab has written
loadNotes();
