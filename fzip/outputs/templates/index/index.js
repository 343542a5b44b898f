// Sorts and filters. Only one page of rows is in the document, so that thousands stay quick.
const pageRows = Number(document.querySelector("main").dataset.pageRows);
const search = document.getElementById("search"), only = document.getElementById("only");
const collator = new Intl.Collator(undefined, { numeric: true });
const searchable = (text) => text.normalize().toLowerCase();

function pagedTable(section) {
  const body = section.querySelector("tbody"), [counter, ...buttons] = section.querySelector(".pager").children;
  const rows = [...body.rows].map((element) => ({ element, text: searchable(element.textContent) }));
  let first = 0;

  function show(perPage = pageRows) {
    const words = searchable(search.value).split(/\s+/);
    const matching = rows.filter(({ element, text }) =>
      (!only.value || element.classList.contains(only.value)) && words.every((word) => text.includes(word)));
    const page = matching.slice(first, first + perPage).map(({ element }) => element);
    body.replaceChildren();
    for (const element of page) {
      body.append(element);
      element.classList.remove("unscripted");
      // So a report knows that there is an index to go back to, and which.
      for (const link of element.querySelectorAll("a")) link.hash = `from=${location.pathname.split("/").pop() || "index.html"}`;
    }
    const [from, to, of] = [first + 1, first + page.length, matching.length].map((n) => n.toLocaleString("en"));
    counter.textContent = page.length ? `${from} to ${to} of ${of}` : "None.";
    counter.parentNode.hidden = page.length > 0 && page.length === rows.length;
    for (const button of buttons) button.hidden = matching.length <= pageRows;
    buttons[0].disabled = first === 0;
    buttons[1].disabled = first + pageRows >= matching.length;
  }

  function restart(perPage) {
    first = 0;
    show(perPage);
  }

  function sortBy(header) {
    const cell = ({ element }) => element.cells[header.cellIndex];
    const isNumber = rows.length > 0 && "number" in cell(rows[0]).dataset;
    const before = header.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : !isNumber;
    for (const each of rows) each.key = isNumber ? Number(cell(each).dataset.number) : cell(each).textContent;
    rows.sort((a, b) => (isNumber ? a.key - b.key : collator.compare(a.key, b.key)) * (ascending ? 1 : -1));
    for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    restart();
  }

  for (const header of section.querySelectorAll("th")) header.onclick = () => sortBy(header);
  for (const button of buttons) button.onclick = () => ((first += button.value * pageRows), show());
  for (const control of [search, only]) control.addEventListener("input", () => restart());
  addEventListener("beforeprint", () => restart(Infinity));
  for (const name of ["afterprint", "pageshow"]) addEventListener(name, () => show()); // Back restores the filters
  show();
}

document.querySelectorAll("section").forEach(pagedTable);
