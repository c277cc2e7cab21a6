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
  const link = ({ group, name }) => rowOf(group, name) < 0 ? null : el("button", { className: "link", title: "Open its row", onclick: () => goToRow(group, name) }, clipped(strings[name]));
  return { title: "Name", ref: (i) => list[i].name, cell: (i) => link(list[i]) };
}

const timeColumn = (title, list, key, hint) => ({ title, hint, width: 78, number: (i) => list[i][key], format: duration });
const waitsOf = ({ group, name }) => (data.schedule.waits ?? []).filter((wait) => wait.name === name && wait.group === group);
const waitText = (wait) => (wait ? strings[wait.reason] + (wait.behind ? `, behind ${strings[wait.behind]}` : "") : "");
const rangeText = (row) => row.range?.map(duration).join(" to ");

function savingsTable(section, rows) {
  const { elapsed } = data.schedule;
  const forecast = rows[0].saving !== null;
  const lead = forecast ? "saving" : "onPath";
  const most = rows.reduce((a, row) => Math.max(a, row[lead]), 1);
  const barColumn = (title, hint) => ({
    ...timeColumn(title, rows, lead, hint), width: 124, bar: true,
    cell: (i) => rangeText(rows[i]) ?? barCell(duration(rows[i][lead]), Math.max(0, rows[i][lead]) / most, hues[colors[rows[i].name]]),
  });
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
      { ...timeColumn(forecast ? "Saving%" : "Path%", rows, lead, "Of the elapsed time"), format: (ns, i) => (rows[i].range ? "?" : share(ns, elapsed)) },
      forecast && timeColumn("On path", rows, "onPath", onPath),
      ...states.map((key) => timeColumn(capitalized(key), rows, key, "Summed over its goroutines")),
      { title: "States", width: 84, text: () => "", cell: statesCell },
      { title: "Longest wait", width: 180, quiet: true, text: (i) => waitText(waitsOf(rows[i])[0]) },
      { title: "Input", hint: "The one with most of its part of the critical path", ref: (i) => rows[i].detail },
    ],
    sortBy: () => (forecast ? "Saving" : "On path"),
    group: (i) => rows[i].group,
  });
}

const waitColumns = (waits) => [
  timeColumn("Blocked", waits, "blocked", "Summed over its goroutines"),
  { title: "Reason", width: 90, ref: (i) => waits[i].reason, cell: (i) => strings[waits[i].reason] },
  { title: "Behind", hint: "The pass that the goroutine which ended the wait mostly ran meanwhile", ref: (i) => waits[i].behind },
  { title: "At", hint: "The line at which most of that time began", ref: (i) => waits[i].at },
];

function waitsTable(section, waits) {
  section.querySelector(".note").textContent = "A wait delays the end only where it is on the critical path.";
  return new Table(section, {
    rows: indices(waits.length), columns: () => [passColumn(waits), ...waitColumns(waits)], sortBy: () => "Blocked", group: (i) => waits[i].group,
  });
}

function coresView(section, { forecast, idle, cores }) {
  const panels = section.appendChild(el("div", { className: "panels" }));
  if (forecast) coresPlot(panels, forecast, cores);
  const table = idle && new Table(panel(panels, "inputs", "Idle stretches", "The longest in which cores stood idle, with the pass that the run was waiting for."), {
    prefix: "idle.", rows: indices(idle.length), pageSize: 5, sortBy: () => "Length",
    columns: () => [
      passColumn(idle),
      timeColumn("Length", idle, "duration"),
      timeColumn("From", idle, "start"),
      { title: "Busy", hint: `The mean number of cores, of ${cores}`, width: 70, number: (i) => idle[i].busy, format: (busy) => busy.toFixed(1) },
      { title: "Input", ref: (i) => idle[i].detail },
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
  path.name?.forEach((other, i) => {
    if (other === name && path.group[i] === group) byInput.set(path.detail[i], (byInput.get(path.detail[i]) ?? 0) + path.duration[i]);
  });
  const inputs = [...byInput].map(([detail, time]) => ({ detail, time }));
  const waits = waitsOf(row);
  const sooner = rangeText(row) ?? (row.saving > 0 ? duration(row.saving) : "no");
  const saving = row.saving === null ? "" : ` If it took half as long, the run would end ${sooner} sooner.`;
  return [
    inputs.length > 0 && new Table(panel(parent, "path", "On the critical path", `${duration(row.onPath)} in all.${saving}`), {
      prefix: "open.path.", rows: indices(inputs.length), pageSize: 5, whole, sortBy: () => "On path",
      columns: () => [{ title: "Input", ref: (i) => inputs[i].detail }, timeColumn("On path", inputs, "time")],
      current: (i) => strings[inputs[i].detail] === state.get("open.input"),
    }),
    waits.length > 0 && new Table(panel(parent, "inputs waits", "Waits", `Running ${duration(row.running)}, queued for a core ${duration(row.queued)}, blocked ${duration(row.blocked)}.`), {
      prefix: "open.waits.", rows: indices(waits.length), pageSize: 5, whole, sortBy: () => "Blocked", columns: () => waitColumns(waits),
    }),
  ].filter(Boolean);
}
