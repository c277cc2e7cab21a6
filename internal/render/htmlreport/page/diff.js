// The page of a comparison. Its cells, and their first order, are those of the text.

const detailNoun = data.diff?.functions ? "function" : "input";

// changeColumns has the delta first, since that is what a narrow window has room for.
function changeColumns({ columns, sure }, rows) {
  const most = rows.reduce((a, i) => Math.max(a, Math.abs(sure[i])), 1);
  const tone = (i) => (!data.diff.tested || sure[i] === 0 ? "" : sure[i] > 0 ? "slower" : "faster");
  const all = columns.map(({ heading, cells, values }) => {
    const longest = rows.reduce((a, i) => Math.max(a, strings[cells[i]].length), heading.length + 2);
    return { title: capitalized(heading), width: 24 + 8 * longest, number: (i) => values[i], format: (_, i) => strings[cells[i]] };
  });
  const [delta, change] = ["Delta", "Change"].map((name) => all.find(({ title }) => title === name));
  change.cell = (i) => el("span", { className: tone(i) }, cellText(change, i));
  Object.assign(delta, { width: 150, bar: true, cell: (i) => barCell(cellText(delta, i), Math.abs(sure[i]) / most, 0, `change ${tone(i)}`) });
  const first = [delta, change, ...all.filter(({ title }) => title === "Waiting")];
  return [...first, ...all.filter((column) => !first.includes(column))];
}

function groupColumn({ group }) {
  return group.some((other) => other !== group[0]) && { title: "Group", width: 100, quiet: true, ref: (i) => group[i] };
}

function legend({ tested }) {
  if (!tested) return ["There are too few runs to tell a change from noise, so none is colored. A bar is as long as its change."];
  return [el("span", { className: "slower" }, "Red"), " is more, and ", el("span", { className: "faster" }, "green"), " is less, by more than the noise between runs. A bar is as long as its change."];
}

function passesTable(section, passes) {
  const { details } = data.diff;
  const rows = indices(passes.name.length);
  const isOf = (at, i) => details.group[at] === passes.group[i] && (details.name[at] === passes.name[i] || details.name[at] === passes.timer[i]);
  section.querySelector(".note").textContent = `The largest effect first.${leftOut(passes)}`;
  return new Table(section, {
    prefix: "", rows,
    columns: () => [{ title: "Name", ref: (i) => passes.name[i] }, ...changeColumns(passes, rows), groupColumn(passes)],
    group: (i) => passes.group[i],
    found: (i) => [passes.name[i], passes.timer[i]].some((name) => foundTimers().has(timerKey(passes.group[i], name))),
    key: (i) => `${strings[passes.group[i]]}/${strings[passes.name[i]]}`,
    open: details && ((i, parent) => {
      const own = indices(details.name.length).filter((at) => isOf(at, i));
      if (own.length === 0) {
        parent.append(note(`None of its ${detailNoun}s is among those compared.${leftOut(details, ", over all passes,")}`));
        return null;
      }
      return new Table(panel(parent, "inputs", `Its ${detailNoun}s`, `Those that got slower first.${leftOut(details, ", over all passes,")}`), {
        prefix: "open.inputs.", rows: own, whole: () => filter.flags?.[passes.name[i]],
        columns: () => [{ title: capitalized(detailNoun), ref: (at) => details.detail[at] }, ...changeColumns(details, own)],
      });
    }),
  });
}

function detailsTable(section, details) {
  const rows = indices(details.name.length);
  section.querySelector(".note").textContent = `Those that got slower first.${leftOut(details)}`;
  return new Table(section, {
    rows,
    columns: () => [{ title: capitalized(detailNoun), ref: (i) => details.detail[i] }, ...changeColumns(details, rows), details.name.some(Boolean) && { title: "Pass", width: 220, ref: (i) => details.name[i] }],
    group: (i) => details.group[i],
    found: (i) => filter.flags[details.group[i]],
  });
}

// totalsTable has what a user feels, which belongs to no group and is never searched away.
function totalsTable(section, totals) {
  const rows = indices(totals.name.length);
  section.querySelector("h2").textContent = "The whole run";
  return new Table(section, {
    rows, whole: () => true,
    columns: () => [{ title: "Figure", text: (i) => strings[totals.name[i]] }, ...changeColumns(totals, rows)],
  });
}
