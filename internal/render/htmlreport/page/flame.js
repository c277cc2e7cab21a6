// A FlameGraph shows the call tree from the top down, the widest child first.
class FlameGraph extends Chart {
  constructor(section, tree) {
    super(section);
    this.tree = tree;
    this.boxCount = tree.depth.length;
    this.newMetric = changes();
  }

  currentModel() {
    return this.newMetric(metric) ? flameModel(this.tree, metric) : this.model;
  }

  matches(i) {
    const { group, name, label } = this.tree;
    const { flags } = filter;
    if (i === this.boxCount || this.model.end[i] <= this.model.start[i] || !inGroup(group[i])) return false;
    return !flags || flags[label[i]] || flags[name[i]] || flags[group[i]] || foundTimers().has(timerKey(group[i], name[i]));
  }
}

// The boxes are the tree's nodes, and one more that spans them all. Nothing
// here recurses, since a tree may be deeper than the script's stack.
function flameModel(tree, { column, noun, format }) {
  const own = tree[column];
  const root = own.length;
  const parent = new Uint32Array(root);
  const path = [root];
  tree.depth.forEach((depth, i) => {
    parent[i] = path[depth];
    path[depth + 1] = i;
  });
  const total = new Float64Array(root + 1);
  total.set(own);
  for (let i = root - 1; i >= 0; i--) total[parent[i]] += total[i];

  const tracks = [{ boxes: [root], first: true }];
  tree.depth.forEach((depth, i) => {
    if (total[i] > 0) (tracks[depth + 1] ??= { boxes: [] }).boxes.push(i);
  });
  const start = new Float64Array(root + 1);
  const end = Float64Array.from(total);
  for (const { boxes } of tracks.slice(1)) {
    boxes.sort((a, b) => start[parent[a]] - start[parent[b]] || total[b] - total[a] || a - b);
    boxes.forEach((box, at) => {
      const before = boxes[at - 1];
      start[box] = parent[before] === parent[box] ? end[before] : start[parent[box]];
      end[box] = start[box] + total[box];
    });
  }

  const name = (i) => (i === root ? "all" : strings[tree.label[i]]);
  return {
    start, end, tracks, from: 0, to: total[root], gutter: 0,
    hint: total[root] === 0 ? `The call tree has no ${noun}.` :
      `A box is as wide as the ${noun} in and beneath a timer${data.concurrent ? ", summed over all that ran at once" : ""}. Click one to zoom.`,
    label: name,
    detail: (i) => format(total[i]),
    color: (i) => (i === root ? -1 : colors[tree.name[i]]),
    faint: () => false,
    describe(i) {
      const lines = [name(i), `${noun} ${format(total[i])} (${share(total[i], total[root])})`];
      if (i === root) return lines;
      lines.push(`self ${format(own[i])}`, plural(tree.count[i], "run"));
      if (tree.elapsed[i]) lines.push(`elapsed ${duration(tree.elapsed[i])}`);
      return lines;
    },
  };
}
