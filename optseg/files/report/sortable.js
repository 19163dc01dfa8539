(() => {
  const table = document.currentScript.previousElementSibling.querySelector("table");
  const body = table.tBodies[0], rows = [...body.rows], headers = [...table.tHead.rows[0].cells];
  const byText = new Intl.Collator(navigator.language, { numeric: true }).compare;
  headers.forEach((header, column) => {
    const isText = header.classList.contains("text");
    header.querySelector("button").addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keys = new Map(rows.map((row) => {
        const cell = row.cells[column];
        return [row, cell.dataset.value ?? cell.textContent];
      }));
      // Empty cells come last either way. Ties keep the order of the sort before.
      rows.sort((first, second) => {
        const a = keys.get(first), b = keys.get(second);
        if (a === "" || b === "") return (a === "") - (b === "");
        return sign * (isText ? byText(a, b) : a - b);
      });
      body.replaceChildren();  // Moving rows one by one within the page is far slower.
      body.append(...rows);
    });
  });
})();
