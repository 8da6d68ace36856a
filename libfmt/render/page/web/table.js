// The table of functions, and the callers and callees of the chosen one. Rows are made as they scroll into view.

const ROWS_AT_A_TIME = 40;

/**
 * @param {Tally} tally
 * @param {number} name
 */
function weightCell(tally, name) {
  const { selected } = tally;
  const share = tally.share(name);
  const title = describeWeight(
    selected,
    (sums) => (sums === selected.base ? tally.base : tally.value).exactly(name),
    selected,
  );
  const cell = element("td", { title: title.slice(0, 2).join(" \u2192 ") });
  if (selected.base) {
    cell.append(points(share));
    cell.className = share > 5e-5 ? "more" : share < -5e-5 ? "less" : "";
  } else {
    const text = percent(share, Math.abs(share) < 0.9995 ? 1 : 0);
    cell.append(briefAmount(tally.value.exactly(name), selected.column), element("small", {}, text));
  }
  cell.style.setProperty("--share", `${100 * Math.abs(share)}%`);
  return cell;
}

/**
 * @param {Profile} profile
 * @param {Tally} tally has the names, and breaks ties
 * @param {Tally | undefined} key the one to sort by; none sorts by name
 * @param {boolean} descending
 */
function sortedNames({ ranks }, tally, key, descending) {
  const sign = descending ? -1 : 1;
  const names = tally.names();
  if (!key) return names.sort((a, b) => sign * (ranks[a] - ranks[b]));
  const [sizes, ties] = [key, tally].map((by) => {
    const shares = new Float64Array(ranks.length);
    for (const name of names) shares[name] = Math.abs(by.share(name));
    return shares;
  });
  return names.sort((a, b) => sign * (sizes[a] - sizes[b] || ties[a] - ties[b]) || ranks[a] - ranks[b]);
}

class FunctionTable {
  tallyFunctions = remembering(tallyFunctions);
  sortedNames = remembering(sortedNames);
  /** @type {Map<HTMLElement, IntersectionObserver>} */
  observers = new Map();

  /**
   * @param {Profile} profile
   * @param {Navigate} navigate
   */
  constructor(profile, navigate) {
    this.profile = profile;
    this.navigate = navigate;
    byId("unchoose").onclick = () => navigate({ chosen: "" });
  }

  /**
   * @param {number} name
   * @param {Tally[]} tallies
   */
  row(name, tallies) {
    const chosen = this.profile.names[name];
    const text = visible(chosen);
    const label = element(
      "td",
      { title: text },
      shortName(text),
      " ",
      element("small", {}, packageOf(text).slice(0, -1)),
    );
    const row = element("tr", { tabIndex: 0, onclick: () => this.navigate({ chosen }) }, label);
    row.append(...tallies.map((tally) => weightCell(tally, name)));
    row.dataset.name = String(name);
    row.onkeydown = (event) => {
      const neighbour = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
      if (neighbour instanceof HTMLElement) neighbour.focus();
      else if (event.key === "Enter") row.click();
      else return;
      event.preventDefault();
    };
    return row;
  }

  /**
   * @param {HTMLElement} body
   * @param {number[]} names
   * @param {Tally[]} tallies
   */
  fill(body, names, tallies) {
    const extend = () => {
      const count = body.childElementCount;
      observer.disconnect();
      body.append(...names.slice(count, count + ROWS_AT_A_TIME).map((name) => this.row(name, tallies)));
      if (body.lastElementChild && body.childElementCount < names.length)
        observer.observe(body.lastElementChild);
    };
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && extend(),
    );
    this.observers.get(body)?.disconnect();
    this.observers.set(body, observer);
    body.replaceChildren();
    extend();
  }

  showFunctions = remembering(
    /** @type {(selected: Selected, sort: string, matches: Matches | undefined) => void} */
    (selected, sort, matches) => {
      const { self, total } = this.tallyFunctions(this.profile, selected);
      const descending = sort.startsWith("-");
      const column = sort.slice(Number(descending));
      const names = this.sortedNames(
        this.profile,
        total,
        column === "name" ? undefined : column === "total" ? total : self,
        descending,
      );
      byId("function-list").scrollTop = 0;
      this.fill(byId("functions"), matches ? names.filter((name) => matches.byName[name]) : names, [
        self,
        total,
      ]);
      for (const key of ["name", "self", "total"]) {
        const button = byId(`sort-${key}`);
        const nextDescending = key === column ? !descending : key !== "name";
        button.parentElement?.setAttribute(
          "aria-sort",
          key !== column ? "none" : descending ? "descending" : "ascending",
        );
        button.onclick = () => this.navigate({ sort: (nextDescending ? "-" : "") + key }, true);
      }
    },
  );

  showNeighbours = remembering(
    /** @type {(selected: Selected, chosen: number) => void} */
    (selected, chosen) => {
      const focus = this.profile.names[chosen];
      byId("neighbours").scrollTop = 0;
      byId("chosen-name").textContent = visible(focus);
      for (const [id, tally] of Object.entries(tallyNeighbours(this.profile, selected, chosen))) {
        this.fill(byId(id), sortedNames(this.profile, tally, tally, true), [tally]);
        byId(`graph-${id}`).onclick = () =>
          this.navigate({ focus, direction: id === "callers" ? "up" : "down", zoom: "" });
      }
    },
  );

  /**
   * @param {State} state
   * @param {Scene} scene
   */
  show({ table, sort }, { boxes: { selected }, chosen, matches }) {
    byId("side").hidden = !table;
    byId("chosen").hidden = chosen < 0;
    if (!table) return;
    this.showFunctions(selected, sort, matches);
    if (chosen >= 0) this.showNeighbours(selected, chosen);
    for (const row of byId("functions").querySelectorAll("tr"))
      row.ariaCurrent = String(row.dataset.name === String(chosen));
  }
}
