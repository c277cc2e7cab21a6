// A Strip shows a schedule over time: the busy cores by pass, the live heap, and beneath them the
// critical path, whose steps are its boxes.

const [coresHeight, heapHeight, stripGap] = [96, 44, 6];
const restName = "the collector, and small passes";

class Strip extends Chart {
  constructor(section, schedule) {
    super(section);
    this.schedule = schedule;
    this.boxCount = schedule.path.length;
    this.only = stripModel(schedule);
    const busiest = (schedule.rows ?? []).filter(({ running }) => running > schedule.elapsed / 100).sort((a, b) => b.running - a.running).slice(0, 8);
    const passes = busiest.map(({ name, label }) => [strings[label], "", hues[colors[name]]]);
    section.append(legendOf([...passes, [restName, "rest"], ...(schedule.idle ? [["idle stretch", "idle"]] : [])]));
  }

  currentModel() { return this.only; }

  matches(i) {
    const { group, name, detail } = this.schedule.path[i];
    const { flags } = filter;
    return inGroup(group) && (!flags || flags[name] || flags[detail] || flags[group]);
  }

  // Selecting a step also marks its span on the timeline.
  selectKeys(box) {
    return { ...super.selectKeys(box), "timeline.box": timeline?.spansOfStep(box)[0] ?? null };
  }

  // showStep brings the reader to a step's span, or to the step itself if the timeline lacks that.
  showStep(box) {
    const [span] = timeline?.spansOfStep(box) ?? [];
    if (span === undefined) this.goTo(box);
    else timeline.goTo(span, this.selectKeys(box));
  }

  activate(box) {
    const { group, name, detail } = this.schedule.path[box];
    if (rowOf(group, name) < 0) super.activate(box);
    else goToRow(group, name, { "open.input": strings[detail] || null, ...this.selectKeys(box) });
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

function stripModel({ path, elapsed, cores, rows, slices, idle }) {
  slices ??= [];
  const start = path.map((step) => step.start);
  const end = path.map((step) => step.start + step.duration);
  const isPass = ({ name }) => rows?.some((row) => row.name === name) && !strings[name].startsWith("(");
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
    if (mostHeap) band(heapTop, heapHeight, "Live heap", ...(data.peakHeap > 0 ? ["peak", bytes(data.peakHeap)] : [`to ${bytes(mostHeap)}`]));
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
    g.fillStyle = theme.warning;
    for (const stretch of idle ?? []) {
      const x0 = x(stretch.start / length);
      g.fillRect(x0, coresTop + coresHeight + 1, x((stretch.start + stretch.duration) / length) - x0, 3);
    }
  }

  function describeSlice(position) {
    const slice = slices[Math.floor(position / length)];
    if (!slice) return null;
    const stretch = idle?.find(({ start, duration }) => start <= position && position < start + duration);
    const parts = (slice.busy ?? []).toSorted((a, b) => b[1] - a[1]).slice(0, 6);
    return [
      `${instant(Math.round(position), length)}: ${busyText(position, position)}`,
      ...parts.map(([row, hundredths]) => `${(hundredths / 100).toFixed(2)} ${row < 0 ? restName : strings[rows[row].label]}`),
      slice.heap && `live heap ${bytes(slice.heap)}${data.peakHeap > 0 ? ", with the recording's own" : ""}`,
      stretch && `idle for ${duration(stretch.duration)} from ${duration(stretch.start)}`,
    ].filter(Boolean);
  }

  return {
    start, end, from: 0, to: elapsed, gutter: 84,
    tracks: [{ boxes: indices(end.length), first: true, lane: "Critical path" }],
    header: slices.length > 0 ? { height: coresHeight + stripGap + (mostHeap ? heapHeight + stripGap : 0), draw, describe: describeSlice } : undefined,
    hint: "The critical path is the chain of steps that decided the end. Click a step to open its pass and input, and to mark its span.",
    label: (i) => strings[path[i].name],
    detail: (i) => strings[path[i].detail],
    color: (i) => (isPass(path[i]) ? colors[path[i].name] : -1),
    faint: () => false,
    describe: (i) => [
      strings[path[i].label],
      strings[path[i].detail],
      `${duration(path[i].duration)} from ${instant(start[i], Math.max(1, path[i].duration / 10))}, ${share(path[i].duration, elapsed)} of the run`,
      busyText(start[i], end[i]),
    ].filter(Boolean),
  };
}
