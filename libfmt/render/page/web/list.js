// The body of a table. Rows are made as they scroll into view. It is one stop for Tab; arrow keys move inside.

const ROWS_AT_A_TIME = 40;

/** @typedef {{cells: HTMLElement[], choose: () => void}} ListRow */

class List {
  /** @type {(number | string)[]} items, and the headings between them */
  entries = [];
  /** @type {((item: number) => ListRow) | undefined} */
  describe;
  current = -1;
  observer = new IntersectionObserver((seen) => seen.some((row) => row.isIntersecting) && this.extend());

  /** @param {string} id */
  constructor(id) {
    this.body = byId(id);
    this.body.onkeydown = (event) => {
      const rows = this.rows();
      const at = rows.indexOf(/** @type {HTMLElement} */ (event.target));
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -at }[event.key];
      if (step !== undefined) rows[Math.min(Math.max(at + step, 0), rows.length - 1)].focus();
      else if (event.key === "Enter" || event.key === " ") rows[at].click();
      else return;
      event.preventDefault();
    };
    this.body.addEventListener("focusin", ({ target }) => {
      for (const row of this.rows()) row.tabIndex = row === target ? 0 : -1;
    });
  }

  /** @returns {HTMLElement[]} */
  rows() {
    return [...this.body.querySelectorAll("tr")].filter((row) => row.dataset.item);
  }

  /** @param {number | string} entry */
  makeRow(entry) {
    if (typeof entry === "string" || !this.describe) {
      const colSpan = [...(this.body.closest("table")?.rows[0].cells ?? [])].filter(isShown).length;
      return element("tr", { className: "heading" }, element("th", { colSpan }, String(entry)));
    }
    const { cells, choose } = this.describe(entry);
    const row = element("tr", { tabIndex: -1, onclick: choose }, ...cells);
    row.dataset.item = String(entry);
    return row;
  }

  extend() {
    const { body, entries, observer } = this;
    const count = body.childElementCount;
    observer.disconnect();
    body.append(...entries.slice(count, count + ROWS_AT_A_TIME).map((entry) => this.makeRow(entry)));
    if (body.lastElementChild && body.childElementCount < entries.length)
      observer.observe(body.lastElementChild);
    this.mark(this.current);
  }

  /**
   * @param {(number | string)[]} entries
   * @param {(item: number) => ListRow} describe
   */
  fill(entries, describe) {
    this.entries = entries;
    this.describe = describe;
    this.body.replaceChildren();
    this.body.closest(".scrolls")?.scrollTo(0, 0);
    this.extend();
    this.rows()[0]?.setAttribute("tabindex", "0");
  }

  /** @param {number} current the item to show as chosen, or -1 */
  mark(current) {
    this.current = current;
    for (const row of this.rows())
      row.setAttribute("aria-current", String(row.dataset.item === String(current)));
  }
}
