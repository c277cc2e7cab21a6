// The tables and the plot of a schedule, and its panels in an open row.

// rowOf returns the first row of a timer, or -1.
const rowOf = (group, name) => data.rows?.name.findIndex((other, i) => other === name && data.rows.group[i] === group) ?? -1;

// goToRow opens a timer's row, whatever the filter was hiding.
function goToRow(group, name, keys) {
  update({ ...openKeys(rowKey(data.rows, rowOf(group, name))), page: null, q: null, group: inGroup(group) ? state.get("group") : null, at: "timers", ...keys });
  const opener = $("#timers tr.more").previousSibling;
  opener.tabIndex = -1;
  opener.focus({ preventScroll: true });
  opener.scrollIntoView();
}

function passColumn(list) {
  const link = ({ group, name, label }) => rowOf(group, name) < 0 ? null : el("button", { className: "link", title: "Open its row", onclick: () => goToRow(group, name) }, clipped(strings[label]));
  return { title: "Name", ref: (i) => list[i].label, cell: (i) => link(list[i]) };
}

const detailColumn = (list, hint) => list.some(({ detail }) => detail) && { title: "Input", hint, ref: (i) => list[i].detail };
const timeColumn = (title, list, key, hint) => ({ title, hint, width: 78, number: (i) => list[i][key], format: duration });
const waitsOf = ({ group, name }) => (data.schedule.waits ?? []).filter((wait) => wait.name === name && wait.group === group);

function savingsTable(section, rows) {
  const { elapsed } = data.schedule;
  const forecast = rows[0].saving !== null;
  const lead = (i) => (forecast ? rows[i].saving.rank : rows[i].onPath);
  const most = rows.reduce((a, _, i) => Math.max(a, lead(i)), 1);
  const barColumn = (title, hint) => {
    const format = (ns, i) => rows[i].saving?.text ?? duration(ns);
    const cell = (i) => (rows[i].saving?.range ? null : barCell(format(lead(i), i), Math.max(0, lead(i)) / most, hues[colors[rows[i].name]]));
    return { title, hint, width: 140, bar: true, number: lead, format, cell };
  };
  const states = ["running", "queued", "blocked"];
  const statesCell = (i) => el("div", { className: "states" }, ...states.map((className) => {
    const part = el("span", { className: className === "running" ? "" : className });
    part.style.flex = `${rows[i][className] / Math.max(1, sum(states.map((key) => rows[i][key])))} 0 0`;
    part.style.setProperty("--hue", hues[0]);
    return part;
  }));
  const onPath = "Its part of the critical path";
  section.querySelector(".note").replaceWith(
    el("span", { className: "note" }, forecast ? "How much sooner the run would end if a pass took half as long." : "No saving can be forecast for this run."),
    legendOf([["running", "", hues[0]], ["queued for a core", "queued"], ["blocked", "blocked"]]),
  );
  return new Table(section, {
    rows: indices(rows.length),
    columns: () => [
      passColumn(rows),
      forecast ? barColumn("Saving", "If it took half as long, its sleeps and I/O included") : barColumn("On path", onPath),
      { title: "Of run", hint: "Of the elapsed time", width: 70, number: lead, format: (ns, i) => rows[i].saving?.share ?? share(ns, elapsed) },
      forecast && timeColumn("On path", rows, "onPath", onPath),
      ...states.map((key) => timeColumn(capitalized(key), rows, key, "Summed over its goroutines")),
      { title: "States", width: 84, text: () => "", cell: statesCell },
      detailColumn(rows, "The one with most of its part of the critical path"),
    ],
    sortBy: () => (forecast ? "Saving" : "On path"),
    group: (i) => rows[i].group,
    found: (i) => foundTimer(rows[i]),
  });
}

function pathTable(section, path) {
  const { elapsed } = data.schedule;
  section.querySelector(".note").textContent = "The steps of the critical path, which decided the end. A start leads to the step in the charts.";
  const startCell = (i) => el("button", { className: "link", title: "Show the step", onclick: () => strip.showStep(i) }, duration(path[i].start));
  return new Table(section, {
    rows: indices(path.length),
    columns: () => [
      passColumn(path),
      { ...timeColumn("Time", path, "duration"), summed: true },
      { ...timeColumn("Of run", path, "duration", "Of the elapsed time"), format: (ns) => share(ns, elapsed), summed: true },
      { ...timeColumn("Start", path, "start"), cell: startCell },
      detailColumn(path),
    ],
    sortBy: () => "Time",
    group: (i) => path[i].group,
    found: (i) => filter.flags[path[i].group],
    total: { column: "Time", name: "Elapsed time", whole: elapsed, rest: (count) => plural(count, "other step") },
  });
}

// An older schedule does not say what its waits cost.
const waitOrder = () => (data.schedule.waits.some(({ cost }) => cost > 0) ? "On path" : "Blocked");

const waitColumns = (waits) => [
  waitOrder() === "On path" && timeColumn("On path", waits, "cost", "How long it held up the critical path while a core was free"),
  timeColumn("Blocked", waits, "blocked", "Summed over its goroutines"),
  { title: "Reason", width: 90, ref: (i) => waits[i].reason, cell: (i) => strings[waits[i].reason] },
  { title: "Behind", hint: "The pass that the goroutine which ended the wait mostly ran meanwhile", ref: (i) => waits[i].behind },
  { title: "At", hint: "The line at which most of that time began", ref: (i) => waits[i].at },
];

function waitsTable(section, waits) {
  section.querySelector(".note").textContent = "A wait delays the end only where it is on the critical path.";
  return new Table(section, {
    rows: indices(waits.length), columns: () => [passColumn(waits), ...waitColumns(waits)], sortBy: waitOrder,
    group: (i) => waits[i].group, found: (i) => foundTimer(waits[i]),
  });
}

function coresView(section, { forecast, idle, cores }) {
  const panels = section.appendChild(el("div", { className: "panels" }));
  if (forecast) coresPlot(panels, forecast, cores);
  const table = idle && new Table(panel(panels, "inputs", "Idle stretches", "The longest in which cores stood idle, with the pass that the run was waiting for."), {
    prefix: "idle.", rows: indices(idle.length), pageSize: 8, sortBy: () => "Length", found: (i) => foundTimer(idle[i]),
    columns: () => [
      passColumn(idle),
      timeColumn("Length", idle, "duration"),
      timeColumn("Start", idle, "start"),
      { title: "Busy", hint: `The mean number of cores, of ${cores}`, width: 70, number: (i) => idle[i].busy, format: (busy) => fixed(busy, 1) },
      detailColumn(idle),
    ],
  });
  return { show: () => table?.show() };
}

function coresPlot(parent, forecast, recorded) {
  const texts = forecast.map(({ cores, elapsed_ns }) => `${duration(elapsed_ns)} on ${plural(cores, "core")}`);
  const plot = new Plot(panel(parent, "forecast", "Elapsed time against cores", `The run was recorded on ${integer(recorded)}, and the rest is forecast.`), texts.join(", "));
  const { right, top, bottom } = plotArea;
  const [left, most] = [14, Math.max(1, ...forecast.map(({ elapsed_ns }) => elapsed_ns))];
  const width = (right - left) / forecast.length;
  forecast.forEach(({ cores, elapsed_ns }, i) => {
    const [x, height] = [left + i * width, ((bottom - top) * elapsed_ns) / most];
    plot.add("rect", { class: cores === recorded ? "mark recorded" : "mark", x: x + 3, y: bottom - height, width: width - 6, height }, texts[i]);
    plot.add("text", { x: x + width / 2, y: bottom - height - 4, "text-anchor": "middle" }, duration(elapsed_ns));
    plot.add("text", { x: x + width / 2, y: bottom + 14, "text-anchor": "middle" }, String(cores));
  });
}

// schedulePanels returns the tables that it adds to a timer's open row.
function schedulePanels(parent, group, name, whole) {
  const { path, rows } = data.schedule;
  const row = rows?.find((r) => r.name === name && r.group === group);
  if (!row) return [];
  const byInput = new Map();
  for (const step of path ?? []) {
    if (step.name === name && step.group === group) byInput.set(step.detail, (byInput.get(step.detail) ?? 0) + step.duration);
  }
  const inputs = [...byInput].map(([detail, time]) => ({ detail, time }));
  const waits = waitsOf(row);
  const sooner = row.saving?.range || row.saving?.rank > 0 ? row.saving.text : "no";
  const about = row.saving ? `If it took half as long, the run would end ${sooner} sooner.` : "";
  return [
    inputs.length > 0 && new Table(panel(parent, "path", "On the critical path", about), {
      prefix: "open.path.", rows: indices(inputs.length), pageSize: 5, whole, sortBy: () => "On path",
      columns: () => [{ title: "Input", ref: (i) => inputs[i].detail }, { ...timeColumn("On path", inputs, "time"), summed: true }],
      total: { column: "On path", name: "In all", whole: row.onPath, rest: () => "Its other steps" },
      current: (i) => strings[inputs[i].detail] === state.get("open.input"),
    }),
    waits.length > 0 && new Table(panel(parent, "inputs waits", "Waits", `Running ${duration(row.running)}, queued for a core ${duration(row.queued)}, blocked ${duration(row.blocked)}.`), {
      prefix: "open.waits.", rows: indices(waits.length), pageSize: 5, whole, sortBy: waitOrder, columns: () => waitColumns(waits),
    }),
  ].filter(Boolean);
}
