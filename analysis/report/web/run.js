// The page of a run.
import {bestOf, drawToFit, pageData} from './dom.js';
import {atPath} from './metrics.js';
import {setUpGantt} from './gantt.js';
import {setUpMap} from './map.js';
import {Run} from './run_data.js';
import {showSummary} from './run_summary.js';
import {setUpTimeCharts} from './time_charts.js';
import {View} from './view.js';

// The map opens in the middle of the longest failure with jobs running, or else of the busiest
// long span.
function openingTime(run) {
  const faults = run.faults.filter(
    ({from, to, lasts}) =>
      to > from && !lasts && atPath(run.sampleAt((from + to) / 2), 'running') > 0,
  );
  if (faults.length > 0) {
    const centrality = fault => 1 - 0.01 * Math.abs((fault.from + fault.to) / run.end - 1);
    const {from, to} = bestOf(
      faults,
      it => (it.to - it.from) * centrality(it) + (it.kind === 'fail' ? run.end : 0),
    );
    return (from + to) / 2;
  }
  const spans = run.samples.slice(1).map(({time}, i) => ({...run.samples[i], until: time}));
  if (spans.length === 0) return 0;
  const {time, until} = bestOf(
    spans,
    it => (it.until - it.time) * it.running * (it.queued > 0 ? 2 : 1),
  );
  return (time + until) / 2;
}

function showRun(data) {
  const run = new Run(data);
  const view = new View(run);
  showSummary(data, view);
  setUpGantt(run, view);
  setUpTimeCharts(run, view);
  const redrawMap = setUpMap(run, view);
  view.setTime(openingTime(run));
  drawToFit(() => {
    redrawMap();
    view.show(view.from, view.to);
  });
}

showRun(pageData());
