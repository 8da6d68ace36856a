// What the report concludes: its findings, each a link to the view that proves it, and its notes.

/** @type {Record<string, string>} by the type of a finding, the timeline's lane that shows it */
const LANE_OF_FINDING = {
  gc: "pause",
  safepoint: "pause",
  heap: "heap",
  starved: "cpu",
  unsampled: "cpu",
  throttled: "cpu_throttled",
  jit: "compile_time",
  exceptions: "exceptions",
};
const COMPILER_CLASS = "CompileBroker::";

/**
 * @param {Finding} finding
 * @param {State} first
 * @param {string[]} names
 * @returns {State}
 */
function viewOf({ type, kind, from, to, name, label, value }, first, names) {
  // Only async-profiler samples the compiler's threads.
  const showsCompiler = type === "jit" && names.some((any) => any.startsWith(COMPILER_CLASS));
  return {
    ...first,
    kind: kind ?? first.kind,
    from: from && from > 0 ? String(from) : "",
    to: to ? String(to) : "",
    lane: LANE_OF_FINDING[type] ?? "",
    chosen: name ?? "",
    focus: (type === "verdict" && name) || "",
    search: showsCompiler ? COMPILER_CLASS : first.search,
    by: label ?? "",
    // A source is unlike the rest only beside them.
    ...(label && type !== "source" && filtering(label, value)),
  };
}

/** @param {string[]} keys */
function numberedNote(keys) {
  return `Values of ${keys.join(" and ")} are numbered, so that the page can be passed on. --labels ${keys} names them.`;
}

class Findings {
  /** @type {HTMLAnchorElement[]} */
  links = [];

  /**
   * @param {Profile} profile
   * @param {State} first
   * @param {Navigate} navigate
   */
  constructor({ findings, numberedKeys, names }, first, navigate) {
    this.first = first;
    this.navigate = navigate;
    for (const finding of findings) {
      const { text, name = "" } = finding;
      const brief = visible(text.replace(name, () => shortName(name)));
      const item = element("li", { title: visible(text) }, this.linkTo(viewOf(finding, first, names), brief));
      const numbered = numberedKeys.filter((key) => text.includes(`[${key} `));
      if (numbered.length) item.append(element("small", {}, `--labels ${numbered} gives the name`));
      byId("findings").append(item);
    }
  }

  /**
   * Once it has been followed, a link leads back to the first view.
   * @param {State} view
   * @param {string} text
   */
  linkTo(view, text) {
    const fragment = fragmentOf(view, this.first);
    if (!fragment) return text;
    const link = element("a", { href: `#${fragment}` }, text);
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      const isFollowed = link.getAttribute("aria-current") === "true";
      this.navigate(isFollowed ? this.first : { ...view, table: isNarrow() ? "0" : "" });
    };
    this.links.push(link);
    return link;
  }

  /** @param {State} state */
  show(state) {
    const address = `#${fragmentOf({ ...state, table: "" }, this.first)}`;
    for (const link of this.links)
      link.setAttribute("aria-current", String(link.getAttribute("href") === address));
  }
}

/** How far to trust the figures of a kind, and what the page leaves out. */
const showNotes = remembering((/** @type {Profile} */ profile, /** @type {Kind} */ kind) => {
  const { caveats, notes, narrowFramesCut, numberedKeys } = profile;
  const cut =
    "Frames narrower than --minwidth are left out. Their weight counts as that of the frame before them.";
  const texts = [
    ...caveats.filter((caveat) => caveat.kind === kind.name).map(({ text }) => text),
    ...(narrowFramesCut ? [cut] : []),
    ...(numberedKeys.length ? [numberedNote(numberedKeys)] : []),
    ...notes,
  ];
  const [button, list] = [byId("notes-button"), byId("notes")];
  list.replaceChildren(...texts.map((text) => element("li", {}, visible(text))));
  button.hidden = !texts.length;
  button.textContent = counted(texts.length, "note");
  button.onclick = () => button.setAttribute("aria-expanded", String(!list.toggleAttribute("hidden")));
});
