// The search box and the two menus, which apply to the whole page. They are shown before
// any other view, which then finds their choices in filter and metric.

const hasCPU = figures.some(({ name }) => name === "cpu");
const capitalized = (heading) => heading.replace("cpu", "CPU").replace(/^./, (first) => first.toUpperCase());

// A metric's column is its name in data.rows and data.tree.
const nouns = { cpu: "CPU time", self: "wall time", alloc: "bytes allocated", peak: "peak heap", wait: "waiting" };
const metrics = figures.filter(({ name }) => nouns[name])
  .map(({ name, heading, unit, metric }) => ({ name: metric ?? name, column: name, title: capitalized(heading), noun: nouns[name], format: formats[unit] }));
if (metrics.length === 0) metrics.push({ name: "wall", column: "self", title: "Self", noun: nouns.self, format: duration });
let metric;

// filter has flags, with one for each string that the search matches, and group. Either
// may be null. It is replaced when it changes.
let filter;
const inGroup = (group) => filter.group === null || filter.group === group;

// timerKey identifies a timer, over all its instances and runs.
const timerKey = (group, name) => group * strings.length + name;

// matcher tests each string once, however many rows and events use it.
let lowered;
function matcher(query) {
  query = query.trim().toLowerCase();
  if (!query) return null;
  lowered ??= strings.map((s) => s.toLowerCase());
  const flags = new Uint8Array(strings.length).map((_, i) => lowered[i].includes(query));
  for (const { name, label } of data.schedule?.rows ?? []) flags[name] ||= flags[label]; // as the verdict spells it
  return flags;
}

// foundTimers returns the keys of the timers that ran on an input, or in a function, that
// the search matches.
function foundTimers() {
  if (filter.timers) return filter.timers;
  const { flags } = filter;
  const found = new Set();
  for (const list of [data.inputs, data.functions, data.timeline, data.diff?.details]) {
    list?.detail.forEach((detail, i) => flags[detail] && found.add(timerKey(list.group[i], list.name[i])));
  }
  for (const { group, name, detail } of data.schedule?.path ?? []) if (flags[detail]) found.add(timerKey(group, name));
  const { rows } = data;
  rows?.name.forEach((name, i) => {
    if (rows.title[i] !== name && (flags[rows.title[i]] || found.has(timerKey(rows.group[i], rows.title[i])))) found.add(timerKey(rows.group[i], name));
  });
  return (filter.timers = found);
}

// foundTimer is the one rule by which every table keeps a timer's rows.
const foundTimer = ({ group, name }) => filter.flags[group] || filter.flags[name] || foundTimers().has(timerKey(group, name));

function controls() {
  const groups = [...new Set((data.rows ?? data.diff?.passes)?.group)];
  const titles = new Map(data.groups?.map((group) => [group.name, group.title]));
  const [searchBox, groupMenu, metricMenu] = [$("#search"), $("#group"), $("#metric")];
  groupMenu.append(el("option", {}, "all"));
  for (const group of groups) groupMenu.append(el("option", {}, strings[titles.get(group) || group]));
  metricMenu.append(...metrics.map(({ noun }) => el("option", {}, noun)));
  groupMenu.parentElement.hidden = groups.length < 2;
  metricMenu.parentElement.hidden = metrics.length < 2 || !data.rows;

  const unselected = { "flame.box": null, "timeline.box": null };
  searchBox.oninput = () => reorder({ q: searchBox.value || null, ...unselected }, "search");
  groupMenu.onchange = () => reorder({ group: strings[groups[groupMenu.selectedIndex - 1]] ?? null, ...unselected });
  metricMenu.onchange = () => reorder({ metric: metrics[metricMenu.selectedIndex].name, sort: null, flame: null, "flame.box": null });
  searchBox.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !filter.flags) return;
    event.preventDefault(); // or it would also press whatever gets the focus
    // Only the timeline shows the match itself, rather than a sum that holds it.
    [timeline, ...views].some((view) => view?.goToFirstMatch?.());
  };
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target === searchBox || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    searchBox.focus();
    searchBox.select();
  };

  const newQuery = changes();
  const newGroup = changes();
  return {
    show() {
      const query = state.get("q") ?? "";
      if (searchBox.value !== query) searchBox.value = query;
      if (newQuery(query)) filter = { group: filter?.group, flags: matcher(query) };
      if (newGroup(state.get("group"))) {
        const at = groups.findIndex((group) => strings[group] === state.get("group"));
        groupMenu.selectedIndex = at + 1;
        filter = { ...filter, group: groups[at] ?? null };
      }
      const named = (wanted) => metrics.find(({ name }) => name === wanted);
      metric = named(state.get("metric")) ?? named(data.metric) ?? metrics[0];
      metricMenu.selectedIndex = metrics.indexOf(metric);
    },
  };
}
