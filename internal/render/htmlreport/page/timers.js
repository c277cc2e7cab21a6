// timersTable shows the rows, by the chosen metric and with the others beside it.
function timersTable(section, rows) {
  const count = rows.name.length;
  const running = new Map(rows.running?.map((run) => [run.row, run]));
  const maxCell = (i) => running.has(i) ? el("span", { className: "running", title: stillRunning(running.get(i)) }, `${duration(running.get(i).age)} open`) : null;

  function figureColumn({ name, heading, hint, unit, values }) {
    const format = (value) => (value < 0 ? "–" : formats[unit](value));
    const column = (unit === "number" ? wholeNumbers : numbers)(capitalized(heading), values, format, hint);
    if (name !== "max" || running.size === 0) return column;
    return { ...column, width: 104, number: (i) => running.get(i)?.age ?? values[i], cell: maxCell };
  }
  const figureColumns = (wanted) => figures.filter(({ name }) => wanted(name)).map(figureColumn);

  function shareColumn() {
    const values = rows[metric.column];
    const whole = sum(values);
    const most = values.reduce((a, b) => Math.max(a, b), 1);
    const cell = (i) => barCell(share(values[i], whole), values[i] / most, hues[colors[rows.name[i]]]);
    return { ...numbers(`${metric.title}%`, values, (value) => share(value, whole), `Of the ${metric.noun} of all groups`), width: 108, bar: true, cell };
  }

  // A row with a longer run still open must not name a harmless input as its slowest.
  const costliest = (i) => (metric.name !== "wall" && rows.costliest[i]) || rows.slowest[i];
  const inputColumn = () => ({
    ...(metric.name !== "wall" && rows.costliest.some(Boolean)
      ? { title: "Costliest input", hint: "The input with the most CPU time, or else that of the longest run" }
      : { title: "Slowest input", hint: "The input of the longest run" }),
    ref: (i) => running.get(i)?.input ?? costliest(i),
  });

  if (data.sampled) section.querySelector(".note").textContent = "CPU time is sampled and bytes are estimated, so both are rough in a small row.";
  return new Table(section, {
    prefix: "",
    rows: indices(count).sort((a, b) => rows.self[b] - rows.self[a] || a - b),
    columns: () => [
      { title: "Name", ref: (i) => rows.label[i] },
      ...figureColumns((name) => name === metric.column),
      shareColumn(),
      ...figureColumns((name) => name !== metric.column && nouns[name]),
      rows.group.some((group) => group !== rows.group[0]) && { title: "Group", width: 84, quiet: true, ref: (i) => rows.group[i], cell: (i) => strings[rows.group[i]] },
      ...figureColumns((name) => !nouns[name]),
      inputColumn(),
    ],
    sortBy: () => metric.title,
    group: (i) => rows.group[i],
    // The row of one run ran on one input.
    found: (i) => filter.flags[rows.slowest[i]] ||
      (rows.run[i] ? filter.flags[rows.group[i]] || filter.flags[rows.name[i]] : foundTimer({ group: rows.group[i], name: rows.name[i] })),
    key: (i) => rowKey(rows, i),
    open: (i, parent) => openRow(rows, i, running.get(i), parent),
  });
}

// rowKey is a row's name in the state.
function rowKey(rows, i) {
  return `${strings[rows.group[i]]}/${strings[rows.name[i]]}${rows.instance[i] > 1 ? `/${rows.instance[i]}` : ""}${rows.run[i] ? `/run${rows.run[i]}` : ""}`;
}

function stillRunning({ input, age }) {
  return `Still running${input ? ` on ${strings[input]}` : ""}, for ${duration(age)}: longer than any run that ended.`;
}
