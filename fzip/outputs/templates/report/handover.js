// One file to hand on: this page with the notes written into it, and with nothing that lies beside it.
function exportReport() {
  const copy = pristine.cloneNode(true), exported = new Date().toISOString();
  const subjects = all("[data-key]", copy);
  const own = Object.fromEntries(subjects.map(({ dataset: { key } }) => [key, notes[key]]));
  subjects.forEach(showNote);
  showTally(copy);
  if (notes.conclusion?.text) copy.querySelector("main").prepend(copy.querySelector("#handover")); // to be read first
  // Escaped, so that no note can end the element that holds it.
  copy.querySelector("#notes").textContent = JSON.stringify({ exported, notes: own }).replaceAll("<", "\\u003c");
  copy.querySelector("#exported").textContent =
    `Exported ${exported.slice(0, 16).replace("T", " ")} UTC. Marks and notes are the analyst's, not fzip's.`;
  const withFilm = byId("film-choice")?.firstChild.checked;
  for (const part of all(withFilm ? "#index-link" : "#index-link, #film, #film-choice", copy)) part.remove();
  copy.querySelector("video#preview")?.removeAttribute("src");
  download(new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" }), `${stem}.report.html`);
}

onClick("#export", exportReport);
