// The timeline's lanes below the samples: pauses, CPU and heap. Times are milliseconds from the start.

const LANE_HEIGHT = 22;

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {(context: CanvasRenderingContext2D, xOf: (time: number) => number, floor: number) => void} paint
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
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} places
 * @param {number} floor
 * @param {string} colour
 * @param {number} opacity of the area below the line
 */
function paintCurve(context, places, floor, colour, opacity) {
  if (!places.length) return;
  context.beginPath();
  for (const [x, y] of places) context.lineTo(x, y);
  context.strokeStyle = context.fillStyle = themeColour(colour);
  context.stroke();
  context.lineTo(places[places.length - 1][0], floor);
  context.lineTo(places[0][0], floor);
  context.globalAlpha = opacity;
  context.fill();
  context.globalAlpha = 1;
}

/**
 * @param {Point[]} pauses
 * @returns {Lane}
 */
function pauseLane(pauses) {
  const longest = pauses.reduce((most, [, length]) => Math.max(most, length), 0);
  return {
    label: `Pause ${timeText(longest)}`,
    paint(context, xOf, floor) {
      context.fillStyle = themeColour("pause");
      for (const [time, length] of pauses) {
        const height = Math.max((length / longest) * (LANE_HEIGHT - 4), 1.5);
        context.fillRect(xOf(time), floor - height, Math.max(xOf(time + length) - xOf(time), 1), height);
      }
    },
    read(from, to) {
      const inside = pauses.filter((pause) => overlap(pause, from, to));
      if (!inside.length) return [["Paused", "0"]];
      const [, length, , cause] = inside.reduce((a, b) => (b[1] > a[1] ? b : a));
      const sum = inside.reduce((all, pause) => all + overlap(pause, from, to), 0);
      return [
        ["Paused", `${timeText(sum)}, in ${counted(inside.length, "pause")}`],
        ["Longest pause", [timeText(length), visible(cause)].filter(Boolean).join(": ")],
      ];
    },
  };
}

/**
 * @param {Point[]} process
 * @param {Point[]} machine
 * @returns {Lane}
 */
function cpuLane(process, machine) {
  return {
    label: "CPU 100%",
    paint(context, xOf, floor) {
      const steps = (/** @type {Point[]} */ points) =>
        points.flatMap(([time, length, millionths]) =>
          [time, time + length].map((end) => [xOf(end), floor - (millionths / 1e6) * (LANE_HEIGHT - 4)]),
        );
      paintCurve(context, steps(machine), floor, "faint", 0);
      paintCurve(context, steps(process), floor, "cpu", 0.35);
    },
    read: (from, to) =>
      Object.entries({ "CPU, process": process, "CPU, machine": machine }).flatMap(([term, points]) => {
        const covered = points.reduce((sum, point) => sum + overlap(point, from, to), 0);
        const used = points.reduce((sum, point) => sum + overlap(point, from, to) * point[2], 0);
        return covered ? [[term, percent(used / covered / 1e6, 0)]] : [];
      }),
  };
}

/**
 * @param {Point[]} readings
 * @returns {Lane}
 */
function heapLane(readings) {
  const most = readings.reduce((highest, [, , bytes]) => Math.max(highest, bytes), 1);
  return {
    label: `Heap ${inHumanUnits(most, BYTES)}`,
    paint(context, xOf, floor) {
      const places = readings.map(([time, , bytes]) => [
        xOf(time),
        floor - (bytes / most) * (LANE_HEIGHT - 4),
      ]);
      paintCurve(context, places, floor, "heap", 0.3);
      if (places.length < 50) for (const [x, y] of places) context.fillRect(x - 1.5, y - 1.5, 3, 3);
    },
    read(from, to) {
      const last = readings.findLast(([time]) => time < to);
      return last ? [["Heap after last GC", inHumanUnits(last[2], BYTES)]] : [];
    },
  };
}

/**
 * Several JVMs have no one heap or pause, so a merge has lanes only when one source is chosen.
 * @param {Track[]} all
 * @param {string | undefined} source
 * @returns {Lane[]}
 */
function lanesOf(all, source) {
  const tracks = all.filter((track) => source === undefined || track.source === source);
  if (tracks.some((track) => track.source !== tracks[0].source)) return [];
  const points = (/** @type {string[]} */ ...names) =>
    tracks.flatMap((track) => (names.includes(track.name) ? track.points : [])).sort((a, b) => a[0] - b[0]);
  const [pauses, cpu, heap] = [
    points("gc_pause", "safepoint"),
    points("process_cpu"),
    points("heap_after_gc"),
  ];
  return [
    ...(pauses.length ? [pauseLane(pauses)] : []),
    ...(cpu.length ? [cpuLane(cpu, points("machine_cpu"))] : []),
    ...(heap.length ? [heapLane(heap)] : []),
  ];
}
