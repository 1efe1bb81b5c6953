// The page of a run.
import {keepInAddress} from './address.js';
import {actionButton, bestOf, byId, drawToFit, html, pageData} from './dom.js';
import {FaultHits} from './fault_hits.js';
import {atPath} from './metrics.js';
import {setUpGantt} from './gantt.js';
import {setUpMap} from './map.js';
import {Run} from './run_data.js';
import {showLongestWaits, showWorstFaults} from './run_lists.js';
import {showSummary} from './run_summary.js';
import {setUpSearch} from './search.js';
import {setUpSeriesCharts} from './series_charts.js';
import {setUpTimeCharts} from './time_charts.js';
import {setUpTimeControls} from './time_controls.js';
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

function showContents() {
  const sections = [...document.querySelectorAll('section')].filter(it => !it.hidden);
  const link = it => actionButton(it.querySelector('h2').textContent, () => it.scrollIntoView());
  byId('facts').after(html('nav', {class: 'contents'}, sections.map(link)));
}

function showRun(data) {
  const run = new Run(data);
  run.hits = new FaultHits(run);
  const view = new View(run);
  showSummary(data, view);
  const search = setUpSearch(run, view, setUpGantt(run, view));
  showLongestWaits(run, search);
  showWorstFaults(run, search);
  setUpTimeCharts(run, view, data.scenario.scheduler.sharing);
  setUpSeriesCharts(run, view, data);
  setUpTimeControls(run, view);
  const redrawMap = setUpMap(run, view);
  showContents();
  view.setTime(openingTime(run));
  keepInAddress(run, view, search);
  drawToFit(() => {
    redrawMap();
    view.show(view.from, view.to);
  });
}

showRun(pageData());
