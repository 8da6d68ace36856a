// The timeline's lanes below the samples: pauses, CPU and heap. Times are milliseconds from the start.

/** A merge of more sources has lanes only for the one that is chosen, since their lines would be a blur. */
const MOST_SOURCES_IN_A_LANE = 12;

/** By a track whose readings only grow: the lane's name, and the dimension of what it counts. */
const COUNTERS = new Map([
  ["cpu_throttled", { label: "Throttled", dimension: TIME }],
  ["compile_time", { label: "Compiling", dimension: TIME }],
  ["exceptions", { label: "Thrown", dimension: 0 }],
]);

/**
 * @typedef {object} Plot where a lane is drawn
 * @property {CanvasRenderingContext2D} context
 * @property {(time: number) => number} xOf
 * @property {(share: number) => number} yOf takes a share of the lane's scale
 */

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} label
 * @property {string} scale what its full height stands for
 * @property {string} colour
 * @property {(plot: Plot) => void} paint
 * @property {(from: number, to: number) => string[][]} read terms and their values, for a span
 */

/**
 * How much of a point lies in a span.
 * @param {Point} point
 * @param {number} from
 * @param {number} to
 */
function overlap([time, length], from, to) {
  return Math.max(Math.min(time + length, to) - Math.max(time, from), 0);
}

/**
 * @param {Track[]} tracks
 * @param {number} field of a point
 */
function highestOf(tracks, field) {
  let highest = 0;
  for (const { points } of tracks) for (const point of points) highest = Math.max(highest, +point[field]);
  return highest;
}

/**
 * The mean of a track's values in a span, or NaN if it has no point there.
 * @param {Point[]} points
 * @param {number} from
 * @param {number} to
 */
function meanBetween(points, from, to) {
  const covered = points.reduce((sum, point) => sum + overlap(point, from, to), 0);
  return points.reduce((sum, point) => sum + overlap(point, from, to) * point[2], 0) / covered;
}

/**
 * A line of a readout: the figure of the source in which it is highest. There is none if all are NaN.
 * @param {string} term
 * @param {Track[]} tracks
 * @param {(points: Point[]) => number} measure
 * @param {(figure: number, points: Point[]) => string} spell
 */
function readHighest(term, tracks, measure, spell) {
  const [highest] = tracks
    .map((track) => ({ ...track, figure: measure(track.points) }))
    .filter(({ figure }) => !isNaN(figure))
    .sort((a, b) => b.figure - a.figure);
  if (!highest) return [];
  const where = tracks.length > 1 && highest.figure ? ` (${visible(highest.source)})` : "";
  return [[term, spell(highest.figure, highest.points) + where]];
}

/**
 * A line for each track. A point that has a length is level for that long.
 * @param {Plot} plot
 * @param {Track[]} tracks
 * @param {number} scale
 * @param {number} opacity of the area below the lines
 */
function paintCurves({ context, xOf, yOf }, tracks, scale, opacity) {
  for (const { points } of tracks) {
    const [time, length] = points[points.length - 1];
    context.beginPath();
    for (const [start, lasts, value] of points) {
      context.lineTo(xOf(start), yOf(value / scale));
      context.lineTo(xOf(start + lasts), yOf(value / scale));
    }
    context.stroke();
    context.lineTo(xOf(time + length), yOf(0));
    context.lineTo(xOf(points[0][0]), yOf(0));
    context.globalAlpha = opacity / tracks.length;
    context.fill();
    context.globalAlpha = 1;
  }
}

/**
 * @param {Track[]} tracks
 * @returns {Lane}
 */
function pauseLane(tracks) {
  const longest = highestOf(tracks, 1);
  return {
    name: "pause",
    label: "Pause",
    scale: timeText(longest),
    colour: "pause",
    paint({ context, xOf, yOf }) {
      for (const [time, length] of tracks.flatMap(({ points }) => points)) {
        const height = Math.max(yOf(0) - yOf(length / longest), 1.5);
        context.fillRect(xOf(time), yOf(0) - height, Math.max(xOf(time + length) - xOf(time), 1), height);
      }
    },
    read: (from, to) =>
      readHighest(
        "Paused",
        tracks,
        (points) => points.reduce((sum, pause) => sum + overlap(pause, from, to), 0),
        (sum, points) => {
          const inside = points.filter((pause) => overlap(pause, from, to));
          if (!inside.length) return "0";
          const [, length, , cause] = inside.reduce((a, b) => (b[1] > a[1] ? b : a));
          const pauses = `${counted(inside.length, "pause")} of ${inside.length > 1 ? "up to " : ""}`;
          return `${timeText(sum)}, in ${pauses}${timeText(length)}${cause && `: ${visible(cause)}`}`;
        },
      ),
  };
}

/**
 * @param {Track[]} process
 * @param {Track[]} machine
 * @returns {Lane}
 */
function cpuLane(process, machine) {
  return {
    name: "cpu",
    label: "CPU",
    scale: "100%",
    colour: "cpu",
    paint(plot) {
      plot.context.strokeStyle = themeColour("faint");
      paintCurves(plot, machine, 1e6, 0);
      plot.context.strokeStyle = themeColour("cpu");
      paintCurves(plot, process, 1e6, 0.3);
    },
    read: (from, to) =>
      Object.entries({ "CPU, process": process, "CPU, machine": machine }).flatMap(([term, tracks]) =>
        readHighest(
          term,
          tracks,
          (points) => meanBetween(points, from, to),
          (millionths) => percent(millionths / 1e6, 0),
        ),
      ),
  };
}

/**
 * @param {Track[]} tracks
 * @returns {Lane}
 */
function heapLane(tracks) {
  const FEW_READINGS = 50;
  const most = highestOf(tracks, 2) || 1;
  return {
    name: "heap",
    label: "Heap",
    scale: inHumanUnits(most, BYTES),
    colour: "heap",
    paint(plot) {
      paintCurves(plot, tracks, most, 0.25);
      for (const { points } of tracks)
        for (const [time, , bytes] of points.length < FEW_READINGS ? points : [])
          plot.context.fillRect(plot.xOf(time) - 1.5, plot.yOf(bytes / most) - 1.5, 3, 3);
    },
    read: (from, to) =>
      readHighest(
        "Heap after last GC",
        tracks,
        (points) => {
          // In a merge, a process without a later reading may have ended.
          const isOver = tracks.length > 1 && points[points.length - 1][0] < from;
          return isOver ? NaN : (points.findLast(([time]) => time < to)?.[2] ?? NaN);
        },
        (bytes) => inHumanUnits(bytes, BYTES),
      ),
  };
}

/**
 * How fast a counter grew between its readings.
 * @param {string} name
 * @param {{label: string, dimension: number}} counter
 * @param {Track[]} readings
 * @returns {Lane}
 */
function counterLane(name, { label, dimension }, readings) {
  const tracks = readings.map(({ points, ...track }) => ({
    ...track,
    points: points.map(([time, , value], i) => {
      const [end, , next] = points[i + 1] ?? points[i];
      return /** @type {Point} */ ([
        time,
        end - time,
        end > time ? Math.max(next - value, 0) / (end - time) : 0,
        "",
      ]);
    }),
  }));
  const most = highestOf(tracks, 2);
  const spell = (/** @type {number} */ perMillisecond) => perSecondText(1000 * perMillisecond, dimension);
  return {
    name,
    label,
    scale: spell(most),
    colour: "more",
    paint: (plot) => paintCurves(plot, tracks, most || 1, 0.3),
    read: (from, to) => readHighest(label, tracks, (points) => meanBetween(points, from, to), spell),
  };
}

/**
 * For each source that has any, the points of the named tracks in the order of time.
 * @param {Track[]} tracks
 * @param {string[]} names
 * @returns {Track[]}
 */
function joinTracks(tracks, ...names) {
  const named = tracks.filter(({ name, points }) => names.includes(name) && points.length);
  return [...new Set(named.map(({ source }) => source))].map((source) => ({
    name: names[0],
    source,
    points: named
      .flatMap((track) => (track.source === source ? track.points : []))
      .sort((a, b) => a[0] - b[0]),
  }));
}

/**
 * @param {Track[]} all
 * @param {string | undefined} source
 * @param {string} asked a counter has a lane only while a finding asks for it
 * @returns {Lane[]}
 */
function lanesOf(all, source, asked) {
  const tracks = all.filter((track) => source === undefined || track.source === source);
  if (new Set(tracks.map((track) => track.source)).size > MOST_SOURCES_IN_A_LANE) return [];
  const pauses = joinTracks(tracks, "gc_pause", "safepoint");
  const cpu = joinTracks(tracks, "process_cpu");
  const heap = joinTracks(tracks, "heap_after_gc");
  const [counter, readings] = [COUNTERS.get(asked), joinTracks(tracks, asked)];
  return [
    ...(pauses.length ? [pauseLane(pauses)] : []),
    ...(cpu.length ? [cpuLane(cpu, joinTracks(tracks, "machine_cpu"))] : []),
    ...(heap.length ? [heapLane(heap)] : []),
    ...(counter && readings.length ? [counterLane(asked, counter, readings)] : []),
  ];
}
