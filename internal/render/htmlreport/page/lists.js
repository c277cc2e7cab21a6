// The sections that are plain tables.

const leftOut = ({ more }, where = "") => (more ? ` ${integer(more)} more${where} left out.` : "");

function problemsTable(section, problems) {
  return new Table(section, { rows: indices(problems.length), columns: () => [{ title: "Misuse and limits reached", text: (i) => problems[i] }] });
}

// listTable shows a list whose answer and cells the command has already put into words.
function listTable(section, { answer, about, columns }) {
  section.querySelector(".heading").append(el("span", { className: "note" }, about));
  section.append(el("div", { className: "answer" }, ...(answer ?? []).map((text) => el("p", {}, text))));
  const lead = columns.find(({ values }) => values);
  function column({ title, hint, texts, values }) {
    if (!values) return { title, hint, ref: (i) => texts[i] };
    const figure = { ...numbers(title, values, (_, i) => strings[texts[i]], hint), width: 78 };
    if (values !== lead.values) return figure;
    const most = values.reduce((a, b) => Math.max(a, b), 1);
    const isRange = (i) => strings[texts[i]].includes(" to "); // which has no one length for a bar
    return { ...figure, width: 150, bar: true, cell: (i) => (isRange(i) || values[i] < 0 ? null : barCell(strings[texts[i]], values[i] / most, hues[0])) };
  }
  return new Table(section, { rows: indices(columns[0].texts.length), columns: () => columns.map(column) });
}

// overallTable shows the list of the chosen group. The first is that of all groups.
function overallTable(section, { lists, byCPU, topFew }) {
  const noun = byCPU ? "CPU time" : "wall time";
  const holder = section.appendChild(el("div"));
  const newGroup = changes();
  let table;
  return {
    show() {
      if (newGroup(filter.group)) {
        const list = filter.group === null ? lists[0] : lists.find(({ group }) => group === filter.group);
        const inputs = list?.inputs;
        const whose = filter.group === null ? "all timers" : "this group's timers";
        const about = topFew ? `At least this much ${noun}, from the top few inputs of each timer.` : `The ${noun} of ${whose} on each input.`;
        section.querySelector(".note").textContent = list ? about + leftOut(list) : "No timer of this group has an input.";
        holder.replaceChildren();
        table = list && new Table(holder, {
          label: "Inputs", prefix: "overall.",
          rows: indices(inputs.length),
          columns: () => [
            { title: "Input", ref: (i) => inputs[i].detail },
            list.nested && { title: "Whole", hint: "At least this much, with all that ran inside it", width: 76, number: (i) => inputs[i].whole, format: duration },
            { title: byCPU ? "CPU" : "Self", width: 76, number: (i) => inputs[i].time, format: duration },
            { title: "Most", hint: "The largest part that one timer took", width: 76, number: (i) => inputs[i].part, format: duration },
            { title: "In timer", width: 220, ref: (i) => inputs[i].timer },
          ],
          sortBy: () => (list.nested ? "Whole" : byCPU ? "CPU" : "Self"),
        });
      }
      table?.show();
    },
    goToFirstMatch: () => table?.goToFirstMatch(),
  };
}

function openTable(section, open) {
  const status = (span) => [span.attached && "attached", span.waiting && "waiting"].filter(Boolean).join(", ");
  return new Table(section, {
    rows: indices(open.length),
    columns: () => [
      { title: "Name", ref: (i) => open[i].label },
      { title: "Open for", width: 96, number: (i) => open[i].age, format: duration },
      { title: "Input", ref: (i) => open[i].detail },
      data.processes > 1 && { title: "Process", ref: (i) => open[i].process },
      { title: "Goroutine", width: 110, number: (i) => open[i].goroutine, format: String },
      { title: "Depth", width: 76, number: (i) => open[i].depth, format: String },
      { title: "State", width: 160, quiet: true, text: (i) => status(open[i]) },
    ],
    group: (i) => open[i].group,
  });
}

function statsTable(section, stats) {
  const longest = stats.reduce((a, { value }) => Math.max(a, value.length), 5);
  return new Table(section, {
    rows: indices(stats.length),
    columns: () => [
      { title: "Name", width: 260, ref: (i) => stats[i].name },
      { title: "Value", width: 20 + 10 * longest, number: (i) => BigInt(stats[i].value), format: integer },
      { title: "Group", width: 200, ref: (i) => stats[i].group },
      { title: "Kind", width: 90, quiet: true, text: (i) => (stats[i].maximum ? "maximum" : "counter") },
      { title: "Description", ref: (i) => stats[i].description },
    ],
  });
}
