// A Strip shows a schedule over time: the busy cores by pass, the live heap, and beneath them the
// critical path, whose steps are its boxes.

const [coresHeight, heapHeight, stripGap] = [96, 44, 6];

// pathSteps returns when each step of the critical path starts and ends.
function pathSteps() {
  let now = 0;
  const end = data.schedule.path.duration.map((length) => (now += length));
  return { start: [0, ...end.slice(0, -1)], end };
}

class Strip extends Chart {
  constructor(section, schedule) {
    super(section);
    this.schedule = schedule;
    this.boxCount = schedule.path.name.length;
    this.only = stripModel(schedule);
    const busiest = (schedule.rows ?? []).filter(({ running }) => running > schedule.elapsed / 100).sort((a, b) => b.running - a.running).slice(0, 8);
    section.append(legendOf([...busiest.map(({ name }) => [strings[name], "", hues[colors[name]]]), ["the collector, and the least", "rest"]]));
  }

  currentModel() { return this.only; }

  matches(i) {
    const { group, name, detail } = this.schedule.path;
    const { flags } = filter;
    return inGroup(group[i]) && (!flags || flags[name[i]] || flags[detail[i]] || flags[group[i]]);
  }

  activate(box) {
    const { group, name, detail } = this.schedule.path;
    if (rowOf(group[box], name[box]) < 0) super.activate(box);
    else goToRow(group[box], name[box], { "open.input": strings[detail[box]] || null, "schedule.box": box });
  }
}

// legendOf takes a text, a class and a hue for each color.
function legendOf(entries) {
  return el("div", { className: "legend" }, ...entries.map(([text, className, hue]) => {
    const swatch = el("i", { className });
    swatch.style.setProperty("--hue", hue ?? 0);
    return el("span", {}, swatch, clipped(text));
  }));
}

function stripModel({ path, elapsed, cores, rows, slices }) {
  slices ??= [];
  const { start, end } = pathSteps();
  const isPass = (i) => rows?.some(({ name }) => name === path.name[i]) && !strings[path.name[i]].startsWith("(");
  const length = elapsed / slices.length;
  const busyIn = ({ busy }) => sum((busy ?? []).map(([, hundredths]) => hundredths)) / 100;
  const busyText = (from, to) => {
    const during = slices.slice(Math.floor(from / length), Math.floor(to / length) + 1);
    return during.length > 0 && `${(sum(during.map(busyIn)) / during.length).toFixed(1)} of ${plural(cores, "core")} busy`;
  };
  const mostHeap = Math.max(0, ...slices.map(({ heap }) => heap ?? 0));

  function draw({ from, to, left, width, scale }, g, theme) {
    const [coresTop, heapTop] = [axisHeight, axisHeight + coresHeight + stripGap];
    const band = (top, height, ...labels) => {
      g.fillStyle = theme.stripe;
      g.fillRect(left, top, width - left, height);
      g.fillStyle = theme.muted;
      labels.forEach((label, line) => g.fillText(fit(g, label, left - 8), 4, top + 9 + 15 * line));
    };
    band(coresTop, coresHeight, "Busy cores", `of ${integer(cores)}`);
    if (mostHeap) band(heapTop, heapHeight, "Live heap", `to ${bytes(mostHeap)}`);
    const x = (slice) => Math.round(Math.max(left, Math.min(width, left + (slice * length - from) * scale)));
    for (let at = Math.floor(from / length); at < slices.length && at * length < to; at++) {
      const [x0, w] = [x(at), x(at + 1) - x(at)];
      let y = coresTop + coresHeight;
      // A pass keeps its place in the stack, and the rest goes on top.
      for (const [row, hundredths] of (slices[at].busy ?? []).toSorted(([a], [b]) => (a >>> 0) - (b >>> 0))) {
        const height = Math.min(y - coresTop, (coresHeight * hundredths) / 100 / cores);
        g.fillStyle = row < 0 ? theme.neutral : theme.fills[colors[rows[row].name]];
        g.fillRect(x0, (y -= height), w, height);
      }
      const height = mostHeap && (heapHeight * (slices[at].heap ?? 0)) / mostHeap;
      g.fillStyle = theme.muted;
      g.fillRect(x0, heapTop + heapHeight - height, w, height);
    }
  }

  function describeSlice(position) {
    const slice = slices[Math.floor(position / length)];
    if (!slice) return null;
    const parts = (slice.busy ?? []).toSorted((a, b) => b[1] - a[1]).slice(0, 6);
    return [
      `${instant(Math.round(position), length)}: ${busyText(position, position)}`,
      ...parts.map(([row, hundredths]) => `${(hundredths / 100).toFixed(2)} ${row < 0 ? "the collector, and the least" : strings[rows[row].name]}`),
      slice.heap && `live heap ${bytes(slice.heap)}`,
    ].filter(Boolean);
  }

  return {
    start, end, from: 0, to: elapsed, gutter: 84,
    tracks: [{ boxes: indices(end.length), first: true, lane: "Critical path" }],
    header: slices.length > 0 ? { height: coresHeight + stripGap + (mostHeap ? heapHeight + stripGap : 0), draw, describe: describeSlice } : undefined,
    hint: "The critical path is the chain of steps that decided the end. Click a step to open its pass and input.",
    label: (i) => strings[path.name[i]],
    detail: (i) => strings[path.detail[i]],
    color: (i) => (isPass(i) ? colors[path.name[i]] : -1),
    faint: () => false,
    describe: (i) => [
      strings[path.name[i]],
      strings[path.detail[i]],
      `${duration(path.duration[i])} from ${instant(start[i], Math.max(1, path.duration[i] / 10))}, ${share(path.duration[i], elapsed)} of the run`,
      busyText(start[i], end[i]),
    ].filter(Boolean),
  };
}
