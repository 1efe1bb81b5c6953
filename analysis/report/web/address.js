// Keeps the zoom, the map's time and the search in the page's address, for a reload or a link.
import {byId} from './dom.js';

const CONTROLS = {find: 'find', rows: 'grouping'};

function restore(run, view, search) {
  const saved = new URLSearchParams(location.hash.slice(1));
  const [from, to, at] = ['from', 'to', 'at'].map(
    key => parseFloat(saved.get(key)) * run.ticksPerS,
  );
  byId('find').value = saved.get('find') || '';
  byId('grouping').value = saved.get('rows');
  if (!byId('grouping').value) byId('grouping').selectedIndex = 0;
  if (byId('find').value) search.narrow();
  if (Number.isFinite(from + to) && to > from) view.show(from, to);
  if (Number.isFinite(at)) view.setTime(at);
}

export function keepInAddress(run, view, search) {
  restore(run, view, search);
  const state = () =>
    new URLSearchParams([
      ['from', Math.round(view.from) / run.ticksPerS],
      ['to', Math.round(view.to) / run.ticksPerS],
      ['at', view.time / run.ticksPerS],
      ...Object.entries(CONTROLS).map(([key, id]) => [key, byId(id).value]),
    ]).toString();
  let [saved, timer] = [state(), 0];
  // Browsers limit how often the address may change.
  const save = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (state() !== saved) history.replaceState(null, '', `#${(saved = state())}`);
    }, 100);
  };
  view.zoomListeners.push(save);
  view.timeListeners.push(save);
  for (const id of Object.values(CONTROLS)) byId(id).addEventListener('input', save);
  window.addEventListener('hashchange', () => restore(run, view, search));
}
