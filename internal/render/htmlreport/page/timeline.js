// A Timeline has a band for each lane, with a track for each depth of nesting. Of several
// processes, each is one line until it is opened. The state lists those under "timeline.open".
//
// The boxes are the events, and after them the processes.
class Timeline extends Chart {
  constructor(section, events) {
    super(section);
    this.events = events;
    this.boxCount = events.start.length;
    this.unfinished = new Set(events.unfinished);
    this.processes = layOut(events);
    this.several = this.processes.length > 1;
    this.base = this.baseModel();
    this.newOpened = changes();
    $("#events").textContent =
      `${plural(this.boxCount, "span")} on ${plural(events.lanes.length, "lane")}` +
      (this.several ? ` in ${integer(this.processes.length)} processes` : "") +
      (events.omitted ? `; the ${integer(events.omitted)} shortest are left out` : "");
    if (data.schedule?.path) {
      this.pathButton = el("button", { onclick: () => update({ "timeline.path": this.narrowed ? null : 1, "timeline.box": null }) }, "Critical path");
      $("#events").after(this.pathButton);
    }
  }

  get narrowed() { return Boolean(this.pathButton) && state.has("timeline.path"); }

  show() {
    if (this.pathButton) this.pathButton.ariaPressed = this.narrowed;
    super.show();
  }

  // spansOfStep returns the runs that a step of the critical path was in, with the one that has most of it first.
  spansOfStep(step) {
    this.stepSpans ??= this.runsDuringSteps().map((runs, i) => this.certainOf(runs, data.schedule.path[i]));
    return this.stepSpans[step];
  }

  // runsDuringSteps returns, for each step, the runs of its pass and input that overlap it.
  runsDuringSteps() {
    const { events, base: { start, end } } = this;
    const { path } = data.schedule;
    const names = new Set(path.map(({ name }) => name));
    const during = path.map(() => []);
    for (let i = 0; i < this.boxCount; i++) {
      if (!names.has(events.name[i]) || this.kind(i) === "wait" || this.kind(i) === "scope") continue;
      for (let s = firstWhere(path, (step) => step.start + step.duration > start[i]); path[s]?.start < end[i]; s++) {
        const { group, name, detail } = path[s];
        if (name === events.name[i] && group === events.group[i] && (!detail || detail === this.inputOf(i))) during[s].push(i);
      }
    }
    return during;
  }

  // A step has only a pass, an input and a time, so where that fits runs on two lanes at once, certainOf keeps neither.
  certainOf(runs, step) {
    const { start, end } = this.base;
    const doubtful = new Set();
    let furthest;
    for (const run of runs.sort((a, b) => start[a] - start[b])) {
      if (end[furthest] > start[run] && this.laneOf(furthest) !== this.laneOf(run)) doubtful.add(furthest).add(run);
      if (!(end[furthest] > end[run])) furthest = run;
    }
    const overlap = (run) => Math.min(end[run], step.start + step.duration) - Math.max(start[run], step.start);
    return runs.filter((run) => !doubtful.has(run)).sort((a, b) => overlap(b) - overlap(a));
  }

  kind(i) { return strings[this.events.kind[i]]; }
  laneOf(i) { return this.events.lanes[firstWhere(this.events.lanes, (lane) => lane.end > i)]; }

  get opened() {
    const listed = new Set(state.get("timeline.open")?.split(","));
    return indices(this.processes.length).filter((p) => listed.has(String(p)));
  }

  currentModel() {
    return this.newOpened(state.get("timeline.open")) ? this.modelWith(this.opened) : this.model;
  }

  modelWith(opened) {
    const tracks = this.processes.flatMap(({ name, tracks }, p) => {
      if (!this.several) return tracks;
      const open = opened.includes(p);
      return [{ boxes: [this.boxCount + p], first: true, process: name, fold: open ? "▾" : "▸" }, ...(open ? tracks : [])];
    });
    return { ...this.base, tracks };
  }

  baseModel() {
    const { events, processes, several, boxCount } = this;
    const start = events.start.concat(processes.map((process) => process.start));
    const end = events.start.map((at, i) => at + events.duration[i]).concat(processes.map((process) => process.end));
    const present = new Set([...new Set(events.kind)].map((kind) => strings[kind]));
    const kinds = new Map([["attach", "attached work"], ["scope", "a trace scope"], ["wait", "waiting, not work"]]);
    const faded = ["attach", "scope"].filter((kind) => present.has(kind)).map((kind) => kinds.get(kind));
    const when = (i) => `${duration(end[i] - start[i])} from ${instant(start[i], Math.max(1, (end[i] - start[i]) / 10))}`;
    return {
      start, end, gutter: several ? 170 : 84,
      // With a schedule, the two charts have one axis.
      from: processes.reduce((a, process) => Math.min(a, process.start), data.schedule ? 0 : Infinity),
      to: processes.reduce((a, process) => Math.max(a, process.end), data.schedule?.elapsed ?? -Infinity),
      hint: [
        several && "Click a process to open it.",
        events.lanes.length > processes.length && "A lane is one worker at a time.",
        present.has("wait") && "Gray is waiting.",
        faded.length > 0 && `A faded box is ${faded.join(" or ")}.`,
        "Click a span to zoom.",
      ].filter(Boolean).join(" "),
      label: (i) => (i < boxCount ? strings[events.name[i]] : ""),
      detail: (i) => (i < boxCount ? strings[events.detail[i]] : duration(end[i] - start[i])),
      color: (i) => (i >= boxCount ? 0 : this.kind(i) === "wait" ? -1 : colors[events.name[i]]),
      faint: (i) => this.kind(i) === "attach" || this.kind(i) === "scope",
      describe: (i) => {
        if (i >= boxCount) {
          const process = processes[i - boxCount];
          return [process.name, when(i), plural(process.to - process.from, "span") + (this.found ? `, ${integer(this.foundIn(process))} found` : "")];
        }
        const lane = this.laneOf(i);
        return [
          strings[events.name[i]],
          strings[events.detail[i]],
          when(i),
          kinds.get(this.kind(i)),
          this.unfinished.has(i) && "still open",
          (several ? `${processes[lane.process].name}, ` : "") + strings[lane.name],
        ].filter(Boolean);
      },
    };
  }

  foundIn({ from, to }) {
    return firstWhere(this.found, (i) => i >= to) - firstWhere(this.found, (i) => i >= from);
  }

  matches(i) {
    if (i >= this.boxCount) return this.foundIn(this.processes[i - this.boxCount]) > 0;
    const { group, name, detail } = this.events;
    const { flags } = filter;
    if (this.narrowed && !(this.onPath ??= new Set(data.schedule.path.flatMap((_, step) => this.spansOfStep(step)))).has(i)) return false;
    return inGroup(group[i]) && (!flags || flags[name[i]] || flags[detail[i]] || flags[group[i]]);
  }

  openKeys(opened) {
    return { "timeline.open": opened.sort((a, b) => a - b).join() || null };
  }

  resetKeys() {
    return { ...super.resetKeys(), ...this.openKeys([]) };
  }

  revealKeys(box) {
    const opened = this.several ? [...new Set([...this.opened, this.laneOf(box).process])] : [];
    return { ...super.revealKeys(box, this.modelWith(opened)), ...this.openKeys(opened) };
  }

  // A process opens or closes, and the view then spans those that are open.
  activate(box) {
    if (box < this.boxCount) return super.activate(box);
    const toggled = box - this.boxCount;
    const opening = !this.opened.includes(toggled);
    const opened = opening ? [...this.opened, toggled] : this.opened.filter((p) => p !== toggled);
    const shown = opened.length ? opened.map((p) => this.processes[p]) : [{ start: this.model.from, end: this.model.to }];
    const y = this.locate(box).track * trackHeight;
    const bottom = y + (1 + this.processes[toggled].tracks.length) * trackHeight;
    update({
      ...this.openKeys(opened),
      ...this.zoomKeys(Math.min(...shown.map(({ start }) => start)), Math.max(...shown.map(({ end }) => end))),
      ...(opening && this.scrollKeys(Math.min(y, Math.max(this.scroller.scrollTop, bottom + this.top - maxChartHeight)))),
      "timeline.box": box,
    });
  }

  // runsOf returns the runs of a timer. On a timeline, a legacy pass goes by its title.
  runsOf(group, title) {
    const { events } = this;
    return indices(this.boxCount).filter((i) => events.name[i] === title && events.group[i] === group && this.kind(i) === "run");
  }

  // inputOf returns a run's detail, or else that of the run around it.
  inputOf(run) {
    if (!this.inputs) {
      const { depth, detail, lanes } = this.events;
      this.inputs = new Uint32Array(this.boxCount);
      let i = 0;
      for (const lane of lanes) {
        for (const around = [lane.input]; i < lane.end; i++) {
          this.inputs[i] = around[depth[i] + 1] = (this.kind(i) !== "scope" && detail[i]) || around[depth[i]];
        }
      }
    }
    return this.inputs[run];
  }
}

// layOut returns the processes, each with its tracks, its extent, and the range of its events.
function layOut(events) {
  const processes = events.processes.map((name) => ({ name: strings[name], tracks: [], start: Infinity, end: -Infinity }));
  let i = 0;
  for (const lane of events.lanes) {
    const process = processes[lane.process];
    const { tracks } = process;
    const first = tracks.length;
    const shared = { band: !tracks.at(-1)?.band, lane: strings[lane.name], process: processes.length > 1 && process.name };
    process.from ??= i;
    for (process.to = lane.end = i + lane.events; i < lane.end; i++) {
      (tracks[first + events.depth[i]] ??= { boxes: [], ...shared }).boxes.push(i);
      process.start = Math.min(process.start, events.start[i]);
      process.end = Math.max(process.end, events.start[i] + events.duration[i]);
    }
    tracks[first].first = true;
  }
  return processes;
}
