// What a row opens to: its inputs, its functions, its part in the schedule, how long its runs
// took, how that grows with their size, and the way to them on the timeline.

function panel(parent, name, title, about) {
  return parent.appendChild(el("div", { className: `panel ${name}` }, el("h3", {}, title), note(about)));
}

const jumpTo = (run, text) => el("button", { className: "link", title: "Show it on the timeline", onclick: () => timeline.goTo(run) }, text);

function openRow(rows, i, running, parent) {
  const [group, name] = [rows.group[i], rows.name[i]];
  const ofTimer = (list) => (list ? indices(list.name.length).filter((at) => list.name[at] === name && list.group[at] === group) : []);
  const siblings = ofTimer(rows);
  const instances = siblings.some((at) => rows.instance[at] !== rows.instance[i]) ? " Of all its instances." : "";
  const sumOwn = (column) => sum(siblings.filter((at) => rows.instance[at] === rows.instance[i]).map((at) => rows[column][at]));
  const runs = timeline?.runsOf(group, rows.title[i]) ?? [];
  const inputs = ofTimer(data.inputs);
  const functions = ofTimer(data.functions).filter((at) => data.functions.instance[at] === rows.instance[i]);
  const distribution = data.distributions?.find((d) => d.name === name && d.group === group && d.instance === rows.instance[i]);

  parent.style.setProperty("--hue", hues[colors[name]]);
  if (strings[rows.label[i]].length > 14) parent.append(copyable(strings[rows.label[i]]));
  if (running) parent.append(el("p", { className: "warning" }, stillRunning(running)));
  if (rows.run[i]) parent.append(ownRun(rows, i, findRun(rows, i, siblings, runs)), note(`The rest is about all runs of ${strings[rows.title[i]]}.`));
  const whole = () => [rows.label[i], name, group].some((text) => filter.flags?.[text]);
  const tables = data.schedule ? schedulePanels(parent, group, name, whole) : [];
  if (inputs.length) tables.push(inputsTable(parent, inputs, runs, instances, whole));
  if (functions.length) tables.push(functionsTable(parent, functions, sumOwn("cpu"), whole));
  if (distribution?.buckets && sumOwn("count") !== 1) distributionPlot(parent, distribution, sumOwn("count"));
  if (distribution?.sizes) growthPlot(parent, distribution, inputs);
  // The runs of the rows that -top folded together are on the timeline under their own names.
  if (timeline && (runs.length || !rows.others?.includes(i))) {
    const about = runsNote(runs, sum(siblings.map((at) => rows.count[at])), data.missing?.find((m) => m.name === name && m.group === group));
    if (runs.length) tables.push(runsTable(panel(parent, "runs", "Longest runs", about + instances), runs, whole));
    else if (about) parent.append(note(about));
  }
  if (!parent.querySelector(".panel, p")) parent.append(note("Nothing more was recorded of this row."));
  return { show: () => tables.forEach((table) => table.show()) };
}

// findRun returns the event of a per-run row, if any. Events have no run numbers, so it goes
// by input and length, and among equals by order. An event may be a little longer than its
// run, since a timer is not charged for the time that passtime itself waited.
function findRun(rows, i, siblings, runs) {
  const events = data.timeline;
  const precision = 1000; // of a trace file
  const length = Math.max(0, rows.max[i]);
  const error = (run) => Math.abs(events.duration[run] - length);
  const kept = runs.filter((run) => (!rows.slowest[i] || events.detail[run] === rows.slowest[i]) && !timeline.unfinished.has(run));
  const near = kept.filter((run) => events.duration[run] >= length - precision && events.duration[run] <= 2 * length + precision);
  const least = near.reduce((a, run) => Math.min(a, error(run)), Infinity);
  const equals = near.filter((run) => error(run) === least).sort((a, b) => events.start[a] - events.start[b]);
  const alike = siblings.filter((at) => rows.run[at] && rows.slowest[at] === rows.slowest[i]);
  const earlier = alike.filter((at) => rows.max[at] === length && rows.run[at] < rows.run[i]).length;
  // A run just below the granularity must not take the event of one just above it.
  const leftOut = least > 1 && alike.filter((at) => rows.max[at] > length).length >= kept.length;
  return leftOut ? undefined : equals[Math.min(earlier, equals.length - 1)];
}

function ownRun(rows, i, run) {
  const line = el("p", { className: "own" });
  if (rows.count[i] === 0) line.append("This run has not ended.");
  else {
    const what = rows.count[i] > 1 ? `The longest of the ${integer(rows.count[i])} runs with this number` : "This run";
    line.append(`${what} took ${duration(rows.max[i])}${rows.slowest[i] ? ` on ${strings[rows.slowest[i]]}` : ""}. `);
    if (run !== undefined) line.append(jumpTo(run, "Show it on the timeline"));
    else if (timeline) line.append(`It is not on the timeline, which leaves out runs ${whyLeftOut()}.`);
  }
  return line;
}

function whyLeftOut() {
  const { limited, processes } = data.timeline;
  return ["shorter than the trace's granularity", limited && "beyond its limit", processes.length < data.processes && "in a process with no trace"]
    .filter(Boolean).join(", or ");
}

// runsNote says how many runs the timeline lacks, and why.
function runsNote(runs, count, missing) {
  const ended = runs.filter((run) => !timeline.unfinished.has(run)).length;
  let about = count ? "All its runs are on the timeline." : "";
  if (ended < count) about = `The timeline has ${ended ? integer(ended) : "none"} of its ${plural(count, "run")}: it leaves out those ${whyLeftOut()}.`;
  else if (missing) about = "";
  if (missing) about += ` The traces left out ${integer(missing.count)} more, ${whyLeftOut()}, and no figure here counts them.`;
  return about.trim();
}

function runsTable(parent, runs, whole) {
  const events = data.timeline;
  const length = (run) => duration(events.duration[run]) + (timeline.unfinished.has(run) ? "+" : "");
  return new Table(parent, {
    prefix: "open.runs.", rows: runs, pageSize: 5, whole, sortBy: () => "Length",
    columns: () => [
      { title: "Input", ref: (run) => timeline.inputOf(run) },
      { ...numbers("Length", events.duration, duration), width: 90, cell: (run) => jumpTo(run, length(run)) },
    ],
  });
}

function inputsTable(parent, rows, runs, instances, whole) {
  const { inputs, timeline: events } = data;
  const longest = new Map();
  for (const run of runs) {
    const input = timeline.inputOf(run);
    if (!(events.duration[longest.get(input)] >= events.duration[run])) longest.set(input, run);
  }
  const runOf = (at) => longest.get(inputs.detail[at]);
  const max = (at) => Math.max(inputs.max[at], events?.duration[runOf(at)] ?? 0);
  const known = (column) => rows.some((at) => column.number(at) > 0) && column;
  const cpu = known(numbers("CPU", inputs.cpu, orDash(duration), "Known only of the costliest few"));
  const summed = known({ ...numbers("Elapsed", inputs.elapsed, orDash(duration), "Its runs from start to end, added up"), width: 90 });
  const wall = [
    summed,
    known(numbers("Self", inputs.self, orDash(duration), "Its wall time as the innermost timer")),
    known(numbers("Open for", inputs.open, orDash(duration), "The age of a run on it that has not ended")),
    known(wholeNumbers("Runs", inputs.count, orDash(integer))),
    known({
      title: "Max", hint: "Its longest run", width: 76, number: max, format: orDash(duration),
      cell: (at) => (runOf(at) === undefined ? null : jumpTo(runOf(at), duration(max(at)))),
    }),
  ].filter(Boolean);
  const byCPU = () => cpu && metric.name !== "wall";
  const about = summed
    ? `${cpu ? "Wall times are summed" : "Summed"} over ${timeline ? "the runs on the timeline" : "the build"}.${rows.length === inputs.limit ? ` Only the first ${integer(inputs.limit)} are kept.` : ""}`
    : "Only the top few were kept.";
  return new Table(panel(parent, "inputs", "Costliest inputs", about + instances), {
    prefix: "open.inputs.", rows, whole, sortBy: () => (byCPU() ? cpu : wall[0])?.title,
    columns: () => [
      { title: "Input", ref: (at) => inputs.detail[at] },
      ...(byCPU() ? [cpu, ...wall] : [...wall, cpu]),
      known(wholeNumbers("Size", inputs.size, orDash(integer), "In the timer's own unit")),
    ],
  });
}

function functionsTable(parent, rows, timerCPU, whole) {
  const { functions } = data;
  const known = (column) => rows.some((at) => column.number(at) > 0) && column;
  const byMetric = {
    cpu: [
      numbers("CPU", functions.cpu, duration, "In the function itself"),
      { ...numbers("CPU%", functions.cpu, (ns) => share(ns, timerCPU), "Of this timer's CPU time"), width: 70 },
      known({ ...numbers("Cumulative", functions.cumulative, orDash(duration), "In the function and all that it called"), width: 104 }),
    ],
    memory: [known(numbers("Alloc", functions.alloc, bytes))],
    peak: [known(numbers("Peak", functions.peak, bytes, "What it had allocated of the live heap at its largest"))],
  };
  const leading = () => (byMetric[metric.name]?.[0] ? byMetric[metric.name] : byMetric.cpu);
  const about = "The top few by CPU time and by bytes. A sample counts for the innermost frame outside the runtime.";
  return new Table(panel(parent, "functions", "Hottest functions", about), {
    prefix: "open.functions.", rows, whole, sortBy: () => leading()[0].title,
    columns: () => [{ title: "Function", ref: (at) => functions.detail[at] }, ...leading(), ...Object.values(byMetric).filter((other) => other !== leading()).flat()],
  });
}
