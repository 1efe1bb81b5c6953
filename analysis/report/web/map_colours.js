// Gives the jobs on the map their colours, so that no two that touch look like one.

// These stay apart from one another, and from a free chip, for colour-blind readers too.
export const JOB_COLOURS = ['#5b9fd6', '#f0d878', '#6ccca8', '#c06c90', '#bcc8fc', '#849030'];

// For each running job, the others along its border: one entry for each edge of a chip.
function findNeighbours({first, end, rightOf, below}, {running, holder}) {
  const neighbours = running.map(() => []);
  const meet = (a, b) => {
    if (a === b || a < 0 || b < 0) return;
    neighbours[a].push(running[b].job);
    neighbours[b].push(running[a].job);
  };
  for (let chip = first; chip < end; chip++) {
    if (rightOf[chip] >= 0) meet(holder[chip], holder[rightOf[chip]]);
    if (below[chip] >= 0) meet(holder[chip], holder[below[chip]]);
  }
  return neighbours;
}

// A job keeps its colour as the time moves, unless an earlier neighbour has it. It then takes the
// one that it touches least, and of those the rarest.
export function colourJobs(layout, state) {
  const neighbours = findNeighbours(layout, state);
  const uses = JOB_COLOURS.map(() => 0);
  const uncoloured = [];
  const coloured = new Set();
  state.running.forEach(({job}, i) => {
    const clashes = other => other.colour === job.colour && coloured.has(other);
    if (job.colour < 0 || neighbours[i].some(clashes)) {
      job.colour = -1;
      uncoloured.push(i);
    } else {
      coloured.add(job);
      uses[job.colour]++;
    }
  });
  for (const i of uncoloured) {
    const costs = [...uses];
    for (const {colour} of neighbours[i]) if (colour >= 0) costs[colour] += state.running.length;
    const colour = costs.indexOf(Math.min(...costs));
    state.running[i].job.colour = colour;
    uses[colour]++;
  }
}
