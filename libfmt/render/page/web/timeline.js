// The timeline on the screen, and the span that the graph shows. Positions are slices.

const BARS_HEIGHT = 44;
const LANE_HEIGHT = 20;
const TALL_LANE_HEIGHT = 56;
/** The room above the highest bar or point. */
const HEADROOM = 4;
const AXIS_HEIGHT = 15;
/** The room on the left for the scales. */
const GUTTER = 92;

class Timeline {
  area = byId("timeline-area");
  /** @type {HTMLCanvasElement} */
  canvas = byId("timeline");
  /** @type {HTMLInputElement[]} */
  fields = [byId("from"), byId("to")];
  sumByBar = remembering(sumByBar);
  sumMatchedByBar = remembering(sumByBar);
  lanesOf = remembering(lanesOf);
  /** @type {(...whatIsDrawn: unknown[]) => void} */
  paintIfChanged = remembering(() => this.paint());
  /** @type {{choice: Choice, matches: Matches | undefined} | undefined} none for a kind without times */
  subject;
  /** @type {Lane[]} */
  lanes = [];
  /** @type {Float64Array[]} by bar: all that is selected, then what matches the search */
  layers = [];
  barSize = 1;
  /** The canvas's, as it was last painted. Asking the document for it is slow. */
  width = 0;
  span = [0, 0];
  shown = [0, 0];
  /** The name of the lane that is drawn taller. */
  tallLane = "";

  /**
   * @param {Profile} profile
   * @param {Navigate} navigate
   */
  constructor(profile, navigate) {
    this.profile = profile;
    this.navigate = navigate;
    new ResizeObserver(() => this.width !== this.area.clientWidth && this.paint()).observe(this.area);
    this.listenToPointer();
    this.fields.forEach((field, i) => (field.onchange = () => this.takeTyped(i)));
    byId("magnify").onclick = () => navigate({ left: this.spanTexts()[0], right: this.spanTexts()[1] });
    byId("whole").onclick = () => navigate({ from: "", to: "", left: "", right: "" });
  }

  spanTexts() {
    const { slices, sliceLength } = this.profile;
    const [first, end] = this.span;
    return [first ? String(first * sliceLength) : "", end < slices ? String(end * sliceLength) : ""];
  }

  /** @param {number[]} span */
  choose(span) {
    this.span = span;
    const [from, to] = this.spanTexts();
    const outOfSight = span[0] < this.shown[0] || span[1] > this.shown[1];
    this.navigate({ from, to, ...(outOfSight && { left: "", right: "" }) });
  }

  /**
   * What was typed last holds. If it passes the other end, that one gives way.
   * @param {number} typed 0 for the start and 1 for the end
   */
  takeTyped(typed) {
    const ends = this.fields.map(({ value }) => value && String(Math.round(Number(value) * 1000)));
    if (ends[1] && Number(ends[0]) >= Number(ends[1])) ends[1 - typed] = "";
    this.choose(slicesBetween(this.profile, ends[0], ends[1]));
  }

  listenToPointer() {
    const { canvas } = this;
    /** @type {number[] | undefined} the bar where the pointer went down */
    let anchor;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      if (event.offsetX < GUTTER) return this.pressLabel(event.offsetY);
      anchor = this.barAt(event.offsetX);
      canvas.setPointerCapture(event.pointerId);
    };
    const stretch = (/** @type {number[]} */ start, /** @type {PointerEvent} */ { offsetX }) => {
      const bar = this.barAt(offsetX);
      return [Math.min(start[0], bar[0]), Math.max(start[1], bar[1])];
    };
    canvas.onpointermove = (event) => {
      const isOnLabels = !anchor && event.offsetX < GUTTER;
      canvas.style.cursor = isOnLabels ? "pointer" : "";
      this.point(isOnLabels ? undefined : stretch(anchor ?? this.barAt(event.offsetX), event), event);
    };
    canvas.onpointerup = (event) => {
      if (anchor) this.choose(stretch(anchor, event));
      anchor = undefined;
    };
    canvas.onpointercancel = () => (anchor = undefined);
    canvas.onpointerleave = (event) => this.point(undefined, event);
  }

  /** Where the bars end, and then each lane. */
  floors() {
    const floors = [BARS_HEIGHT];
    for (const { name } of this.lanes)
      floors.push(floors[floors.length - 1] + (name === this.tallLane ? TALL_LANE_HEIGHT : LANE_HEIGHT));
    return floors;
  }

  /** @param {number} y */
  pressLabel(y) {
    const name = this.lanes[this.floors().findIndex((floor) => y < floor) - 1]?.name ?? "";
    this.navigate({ lane: name === this.tallLane ? "" : name }, true);
  }

  /**
   * @param {State} state
   * @param {Choice} choice
   * @param {Matches | undefined} matches
   */
  show({ from, to, left, right, lane }, choice, matches) {
    const { profile } = this;
    this.subject = choice.weighed.kind.timed ? { choice, matches } : undefined;
    this.lanes = this.lanesOf(profile.tracks, choice.filters.get("source"), lane);
    this.tallLane = lane;
    this.span = slicesBetween(profile, from, to);
    this.shown = slicesBetween(profile, left, right);
    byId("time").hidden = !this.subject;
    byId("magnify").toggleAttribute("disabled", String(this.span) === String(this.shown));
    byId("whole").toggleAttribute("disabled", !(from || to || left || right));
    this.fields.forEach((field, i) => (field.value = String((this.span[i] * profile.sliceLength) / 1000)));
    const look = [from, to, left, right, themeColour("paper"), devicePixelRatio].join();
    this.paintIfChanged(choice.weighed, choice.kept, matches, this.lanes, look);
  }

  pixels() {
    return Math.max(this.width - GUTTER, 1);
  }

  /** @param {number} slice */
  xOf(slice) {
    return GUTTER + ((slice - this.shown[0]) / (this.shown[1] - this.shown[0])) * this.pixels();
  }

  /**
   * The slices of the bar at a position on the canvas, as far as they are shown.
   * @param {number} x
   */
  barAt(x) {
    const [first, end] = this.shown;
    const slice = Math.min(first + (Math.max(x - GUTTER, 0) / this.pixels()) * (end - first), end - 1);
    const start = Math.floor(slice / this.barSize) * this.barSize;
    return [Math.max(start, first), Math.min(start + this.barSize, end)];
  }

  /**
   * Shows the figures of some whole bars.
   * @param {number[] | undefined} span
   * @param {PointerEvent} event
   */
  point(span, { clientX }) {
    const shade = byId("pointed");
    shade.hidden = byId("tooltip").hidden = !span;
    if (!span || !this.subject) return;
    const [left, right] = span.map((slice) => this.xOf(slice));
    Object.assign(shade.style, { left: `${left}px`, width: `${right - left}px` });
    const { weighed } = this.subject.choice;
    const bars = [Math.floor(span[0] / this.barSize), Math.ceil(span[1] / this.barSize)];
    const [from, to] = bars.map(
      (bar) => Math.min(bar * this.barSize, this.profile.slices) * this.profile.sliceLength,
    );
    const lines = this.layers.map((sums, layer) => {
      const sum = sums.subarray(bars[0], bars[1]).reduce((a, b) => a + b, 0);
      const amount = briefAmount(BigInt(Math.round(sum)), weighed.column);
      return [
        layer ? "Matched" : visible(weighed.kind.name),
        `${amount} (${rateText(sum / (to - from), weighed)})`,
      ];
    });
    lines.push(...this.lanes.flatMap((lane) => lane.read(from, to)));
    showTooltip(spanText(from, to), lines, clientX, this.canvas.getBoundingClientRect().bottom - 14);
  }

  paint() {
    this.width = this.area.clientWidth;
    if (!this.subject || !this.width) return;
    const { profile, shown, lanes } = this;
    const { choice, matches } = this.subject;
    const { kind, role } = choice.weighed;
    this.barSize = slicesInBar(profile, kind, shown[1] - shown[0], this.pixels());
    this.layers = [this.sumByBar(profile, kind, role, choice.kept, this.barSize)];
    if (matches)
      this.layers.push(this.sumMatchedByBar(profile, kind, role, choice.kept, this.barSize, matches.byStack));
    const floors = this.floors();
    const bottom = floors[lanes.length];
    const context = prepareCanvas(this.canvas, this.width, bottom + AXIS_HEIGHT);
    const highest = this.paintBars(context, kind.samples().beginsEarly);
    lanes.forEach((lane, i) => {
      const [top, floor] = [floors[i] + HEADROOM, floors[i + 1]];
      context.fillStyle = context.strokeStyle = themeColour(lane.colour);
      lane.paint({
        context,
        xOf: (time) => this.xOf(time / profile.sliceLength),
        yOf: (share) => floor - share * (floor - top),
      });
    });
    this.paintSpan(context, bottom);
    context.clearRect(0, 0, GUTTER, bottom + 1);
    context.font = "10px system-ui, sans-serif";
    [{ label: "", scale: rateText(highest, choice.weighed), colour: "faint" }, ...lanes].forEach((lane, i) =>
      this.paintScale(context, lane, (floors[i - 1] ?? 0) + HEADROOM, floors[i]),
    );
    this.paintAxis(context, bottom);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {{label: string, scale: string, colour: string}} lane
   * @param {number} top
   * @param {number} floor
   */
  paintScale(context, { label, scale, colour }, top, floor) {
    context.fillStyle = themeColour("line");
    context.fillRect(GUTTER, floor, this.pixels(), 1);
    context.fillStyle = themeColour(colour);
    context.textAlign = "left";
    // A long label and its scale do not fit side by side, but only a tall lane has one.
    context.fillText(label, 8, top + (floor - top > LANE_HEIGHT ? 16 : 3));
    context.fillStyle = themeColour("faint");
    context.fillRect(GUTTER - 4, top, 4, 1);
    context.textAlign = "right";
    context.fillText(scale, GUTTER - 6, top + 3, GUTTER - 8);
  }

  /**
   * Returns the weight for each millisecond that the full height stands for.
   * @param {CanvasRenderingContext2D} context
   * @param {boolean} beginsEarly the first bar also has what came before the recording, which is no rate
   */
  paintBars(context, beginsEarly) {
    const { barSize, shown, layers } = this;
    const [first, end] = [Math.floor(shown[0] / barSize), Math.ceil(shown[1] / barSize)];
    const highest = Math.max(...layers[0].subarray(first || Number(beginsEarly), end), 0) || layers[0][first];
    const snap = (/** @type {number} */ x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
    layers.forEach((sums, layer) => {
      context.fillStyle = layer ? MATCH_COLOUR : themeColour("bars");
      for (let bar = first; bar < end; bar++) {
        const height = sums[bar] && Math.max(Math.min(sums[bar] / highest, 1) * (BARS_HEIGHT - HEADROOM), 1);
        const [left, right] = [bar, bar + 1].map((edge) => snap(this.xOf(edge * barSize)));
        context.fillRect(left, BARS_HEIGHT - height, right - left - 1 / devicePixelRatio, height);
      }
    });
    return highest / (barSize * this.profile.sliceLength);
  }

  /**
   * Dims what lies outside the span.
   * @param {CanvasRenderingContext2D} context
   * @param {number} height
   */
  paintSpan(context, height) {
    const { span, shown } = this;
    const [from, to] = span.map((slice) => Math.round(this.xOf(slice)));
    context.fillStyle = themeColour("paper");
    context.globalAlpha = 0.65;
    context.fillRect(0, 0, from, height);
    context.fillRect(to, 0, Math.max(this.width - to, 0), height);
    context.fillStyle = themeColour("accent");
    context.globalAlpha = 1;
    if (span[0] > shown[0] || span[1] < shown[1])
      for (const x of [from, to - 1]) context.fillRect(x, 0, 1, height);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} y
   */
  paintAxis(context, y) {
    const { sliceLength } = this.profile;
    const [start, end] = this.shown.map((slice) => slice * sliceLength);
    const least = (60 * (end - start)) / this.pixels();
    const unit = [3600000, 60000].find((length) => least > length) ?? 1;
    const step = unit * roundUp(least / unit, 1);
    context.textAlign = "left";
    for (let time = Math.ceil(start / step) * step; time < end; time += step) {
      const x = Math.round(this.xOf(time / sliceLength));
      context.fillRect(x, y, 1, 5);
      const text = clockText(time);
      if (x + 3 + context.measureText(text).width < this.width) context.fillText(text, x + 3, y + 9);
    }
  }
}
