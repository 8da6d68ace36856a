// The graph on the screen. Its canvas is only as high as the window, whatever the depth of the stacks.

const ROWS_BEFORE_ZOOMED = 3;
const LONGEST_PATH = 60;

class Graph {
  scroller = byId("scroller");
  /** @type {HTMLCanvasElement} */
  canvas = byId("graph");
  layOut = remembering(layOut);
  /** @type {Row[]} */
  rows = [];
  /** @type {Placed | undefined} under the pointer, or reached by the keys */
  cursor;
  height = 0;
  /** How far the view is scrolled from the root's edge. */
  offset = 0;

  /**
   * @param {Scene} scene
   * @param {Navigate} navigate
   */
  constructor(scene, navigate) {
    const { scroller, canvas } = this;
    this.scene = scene;
    this.navigate = navigate;
    new ResizeObserver(() => this.arrange()).observe(scroller);
    scroller.onscroll = () => {
      const offset = this.scrollFor(scroller.scrollTop);
      if (Math.abs(offset - this.offset) < 1) return;
      this.offset = offset;
      this.point(undefined);
      this.paint();
    };
    canvas.onpointermove = (event) => this.point(this.placedAt(event), event);
    canvas.onpointerleave = scroller.onblur = () => this.point(undefined);
    scroller.onfocus = () => scroller.matches(":focus-visible") && this.reach(this.scene.zoomed);
    byId("reset").onclick = () => navigate({ zoom: "", focus: "" });
    byId("out").onclick = () => this.zoomOut();
    canvas.onclick = (event) => {
      // After the first click of a double click, another frame is under the pointer.
      const box = event.detail > 1 ? undefined : this.placedAt(event)?.box;
      if (box && (event.altKey || event.ctrlKey || event.metaKey)) this.choose(box);
      else if (box) this.zoom(box);
    };
    scroller.onkeydown = (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.press(event.key)) event.preventDefault();
    };
  }

  /** @param {Scene} scene */
  show(scene) {
    const { zoomed, icicle, chosen } = this.scene;
    const isFirst = !this.height;
    this.scene = scene;
    if (scene.zoomed !== zoomed || scene.icicle !== icicle || isFirst) {
      this.offset = Math.max(scene.zoomed.level - ROWS_BEFORE_ZOOMED, 0) * ROW_HEIGHT;
      this.showPath();
    }
    byId("empty").hidden = scene.zoomed.width > 0;
    this.point(undefined);
    this.arrange();
    if (scene.chosen >= 0 && (scene.chosen !== chosen || isFirst)) this.reveal();
  }

  /** Scrolls to the chosen function's widest box, unless one of its boxes can be seen already. */
  reveal() {
    const { scene, scroller } = this;
    const found = this.rows
      .slice(scene.zoomed.level)
      .flatMap(({ placed }) => placed.filter(({ box, width }) => box.name === scene.chosen && width >= 2));
    const tops = found.map(({ box }) => this.topOf(box.level));
    if (!found.length || tops.some((top) => top >= 0 && top <= scroller.clientHeight - ROW_HEIGHT)) return;
    const { box } = found.reduce((widest, placed) => (placed.width > widest.width ? placed : widest));
    this.offset = box.level * ROW_HEIGHT - scroller.clientHeight / 2;
    this.arrange();
  }

  showPath() {
    const { boxes, zoomed } = this.scene;
    const path = pathTo(zoomed);
    const crumbs = [boxes.root, ...path.slice(1).slice(-LONGEST_PATH)].flatMap((box, i) => [
      element("span", {}, box.level > i && i === 1 ? "\u203a \u2026 \u203a" : "\u203a"),
      element(
        "button",
        { title: boxes.nameOf(box), tabIndex: -1, onclick: () => this.zoom(box) },
        shortName(boxes.nameOf(box)),
      ),
    ]);
    const leaveFocus = element("button", { tabIndex: -1, onclick: () => byId("reset").click() }, "all");
    const bar = byId("path");
    const isWhole = !zoomed.level && boxes.root.name < 0;
    byId("back").hidden = isWhole;
    const figures = describeWeight(boxes.weigh(zoomed, boxes.selected.series), 0);
    Object.assign(byId("zoomed"), {
      textContent: isWhole ? "" : sharesIn(figures),
      title: figures.join(" \u2192 "),
    });
    bar.replaceChildren(...(boxes.root.name < 0 ? crumbs.slice(1) : [leaveFocus, ...crumbs]));
    bar.scrollLeft = bar.scrollWidth;
    bar.classList.toggle("overflows", bar.scrollLeft > 0);
  }

  /**
   * Turns an offset into a scroll position, and back.
   * @param {number} position
   */
  scrollFor(position) {
    return this.scene.icicle ? position : this.height - this.scroller.clientHeight - position;
  }

  arrange() {
    const { scroller, scene } = this;
    if (!isShown(scroller)) return;
    this.rows = this.layOut(scene.boxes, scene.zoomed, Math.max(scroller.clientWidth - 4, 1));
    this.height = Math.max(this.rows.length * ROW_HEIGHT, scroller.clientHeight);
    this.offset = Math.max(Math.min(this.offset, this.height - scroller.clientHeight), 0);
    byId("spacer").style.height = `${this.height}px`;
    this.paint();
    scroller.scrollTop = this.scrollFor(this.offset);
  }

  /** @param {number} level */
  topOf(level) {
    const distance = level * ROW_HEIGHT - this.offset;
    return this.scene.icicle ? distance : this.scroller.clientHeight - distance - ROW_HEIGHT;
  }

  paint() {
    const { clientWidth, clientHeight } = this.scroller;
    const context = prepareCanvas(this.canvas, clientWidth, clientHeight);
    const end = Math.min((this.offset + clientHeight) / ROW_HEIGHT, this.rows.length);
    for (let level = Math.max(Math.floor(this.offset / ROW_HEIGHT), 0); level < end; level++)
      paintRow(context, this.scene, this.rows[level], this.topOf(level));
  }

  /** @param {MouseEvent} event */
  placedAt({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    // A click comes in whole pixels and a move does not, yet both must find the same box.
    const [x, y] = [Math.floor(clientX) + 0.5 - left, Math.floor(clientY) + 0.5 - top];
    const distance = this.offset + (this.scene.icicle ? y : this.scroller.clientHeight - y);
    const row = this.rows[Math.floor(distance / ROW_HEIGHT)];
    return row && placedIn(row, x);
  }

  /**
   * @param {Placed | undefined} placed
   * @param {MouseEvent} [event]
   */
  point(placed, event) {
    const outline = byId("outline");
    this.cursor = placed;
    this.canvas.style.cursor = placed ? "pointer" : "";
    outline.hidden = byId("tooltip").hidden = !placed;
    if (!placed) return;
    const area = this.scroller.getBoundingClientRect();
    const [left, top] = [area.left + placed.x, area.top + this.topOf(placed.box.level)];
    Object.assign(outline.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${placed.width}px`,
      height: `${ROW_HEIGHT - 1}px`,
    });
    const [x, y] = event ? [event.clientX, event.clientY] : [left, top + ROW_HEIGHT / 2];
    showTooltip(this.scene.boxes.nameOf(placed.box), describeBox(this.scene, placed.box), x, y);
  }

  /** @param {Box} box */
  zoom(box) {
    this.navigate({ zoom: zoomOf(box) });
  }

  zoomOut() {
    const { parent } = this.scene.zoomed;
    this.navigate(parent ? { zoom: zoomOf(parent) } : { focus: "" });
  }

  /** @param {Box} box */
  choose({ name }) {
    if (name >= 0) this.navigate({ chosen: this.scene.boxes.profile.names[name], table: "1" });
  }

  /** @param {Box | undefined} box */
  reach(box) {
    const placed = box && this.rows[box.level]?.placed.find((item) => item.box === box);
    if (!box || !placed) return;
    const distance = box.level * ROW_HEIGHT;
    const offset = Math.min(
      Math.max(this.offset, distance + ROW_HEIGHT - this.scroller.clientHeight),
      distance,
    );
    if (offset !== this.offset) {
      this.offset = offset;
      this.arrange();
    }
    this.point(placed);
  }

  /**
   * Returns whether the key is one of the graph's.
   * @param {string} key
   */
  press(key) {
    const { boxes, zoomed, icicle } = this.scene;
    const box = this.cursor?.box ?? zoomed;
    const row = this.rows[box.level]?.placed ?? [];
    if (key === "ArrowLeft" || key === "ArrowRight") {
      this.reach(row[row.findIndex((item) => item.box === box) + (key === "ArrowLeft" ? -1 : 1)]?.box ?? box);
    } else if (key === (icicle ? "ArrowDown" : "ArrowUp")) {
      const children = box.level < zoomed.level ? [pathTo(zoomed)[box.level + 1]] : boxes.childrenOf(box);
      this.reach(
        children.reduce((widest, child) => (child.width > widest.width ? child : widest), children[0]) ?? box,
      );
    } else if (key === (icicle ? "ArrowUp" : "ArrowDown")) {
      this.reach(box.parent ?? box);
    } else if (key === "Enter" || key === "Backspace") {
      if (key === "Enter") this.zoom(box);
      else this.zoomOut();
      this.reach(this.scene.zoomed);
    } else if (key === "c") {
      this.choose(box);
    } else {
      return false;
    }
    return true;
  }

  /** @param {string[]} heading */
  save(heading) {
    saveImage(this.scene, this.rows, Math.floor(this.offset / ROW_HEIGHT), heading);
  }
}
