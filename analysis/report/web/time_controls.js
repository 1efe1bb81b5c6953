// The slider and the buttons that move the map's time.
import {byId, fill, playButton} from './dom.js';
import {lastUpTo} from './fleet.js';

// The nearest time on that side at which the map changes.
function nextChange(run, view, side) {
  if (view.isSampled) return view.time + (side * run.end) / view.stops;
  let best = side > 0 ? run.end : 0;
  const consider = time => {
    if (side * (time - view.time) > 0 && side * (time - best) < 0) best = time;
  };
  for (const {queued, start, stop, free} of run.attempts)
    [queued, start, stop, free].forEach(consider);
  for (const {from, to, partialEnds} of run.faults)
    [from, to, ...partialEnds.map(it => it.time)].forEach(consider);
  return best;
}

function setUpFaultButtons(run, view) {
  // Where the map is whole only at its stops, a fault shows at the first stop within it.
  const grain = view.isSampled ? run.end / view.stops : 1;
  const times = run.faults
    .filter(fault => fault.kind !== 'repair')
    .map(fault => Math.min(Math.floor(Math.ceil(fault.from / grain) * grain), run.end));
  const neighbours = {
    'earlier-fault': () => times.filter(time => time < view.time).pop(),
    'later-fault': () => times.find(time => time > view.time),
  };
  for (const [id, find] of Object.entries(neighbours)) {
    byId(id).hidden = times.length === 0;
    byId(id).addEventListener('click', () => {
      view.setTime(find());
      if (view.time < view.from || view.time > view.to)
        view.show(view.time - view.span / 2, view.time + view.span / 2);
    });
    view.timeListeners.push(() => (byId(id).disabled = find() === undefined));
  }
}

export function setUpTimeControls(run, view) {
  const slider = byId('slider');
  const stepOf = time => Math.round((time / Math.max(run.end, 1)) * view.steps);
  // A job stays broken for minutes, and a step may be hours, so a step lands on a break within it.
  const breaks = run.attempts
    .filter(attempt => attempt.ending === 'broke' && !view.isSampled)
    .map(attempt => attempt.stop)
    .sort((a, b) => a - b);
  const timeOf = step => {
    const near = lastUpTo(breaks, stepOf, step);
    return stepOf(near) === step && step % view.steps > 0 ? near : (run.end * step) / view.steps;
  };
  slider.max = view.steps;
  slider.addEventListener('input', () => view.setTime(timeOf(slider.valueAsNumber)));
  view.timeListeners.push(() => {
    slider.value = stepOf(view.time);
    slider.setAttribute('aria-valuetext', run.showWhen(view.time));
    fill(byId('now'), run.showWhen(view.time));
  });
  byId('earlier').addEventListener('click', () => view.setTime(nextChange(run, view, -1)));
  byId('later').addEventListener('click', () => view.setTime(nextChange(run, view, 1)));
  setUpFaultButtons(run, view);
  playButton(
    byId('play'),
    70,
    () => view.time === run.end && view.setTime(0),
    () => {
      view.setTime(timeOf(slider.valueAsNumber + Math.ceil(view.steps / 256)));
      return view.time < run.end;
    },
  );
}
