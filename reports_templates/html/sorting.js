// Makes each heading of a whole table a button that sorts by its column. Cells with no value go last.
for (const table of document.querySelectorAll("table[data-whole]")) {
  const headings = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  if (body.rows.length < 2) continue;
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("number");
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const sign = (before ? before === "descending" : !numeric) ? 1 : -1;
      const compare = (one, other) => {
        if (!numeric) return sign * one.textContent.localeCompare(other.textContent, "en", { numeric: true });
        const [a, b] = [one.dataset.order, other.dataset.order];
        return a === undefined || b === undefined ? (a === undefined) - (b === undefined) : sign * (a - b);
      };
      body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    });
  });
}
