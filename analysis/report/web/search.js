// Finds jobs and faults, narrows the Gantt chart to them, and jumps to each in turn.
import {byId, fill, hint, onKeys, paragraph} from './dom.js';
import {jobsOf} from './fault_hits.js';
import {counted, joined, showCount} from './format.js';
import {describeFault, describeJob} from './run_text.js';

const UNITS = /^(chip|host|cube|pod):(\d+)(?:-(\d+))?$/;

// A test of whether a fault is on any chip of the units that `text` names, as in "host:12".
function onUnits(run, text) {
  const [, unit, first, last = first] = UNITS.exec(text) || [];
  if (!unit) return null;
  const isNamed = new Uint8Array(run.fleet.chips).map((_, chip) => {
    const number = run.fleet.unitsOf(chip)[unit];
    return number >= Number(first) && number <= Number(last);
  });
  return fault => {
    let found = false;
    if (fault.scope === 'chips')
      run.eachUnit(fault.units, chip => (found = found || isNamed[chip]));
    return found;
  };
}

// Whole names come first, so that train#12 is one job, and not also train#120.
function findAll(run, text) {
  const among = test => {
    const passes = textRef => test(run.text(textRef).toLowerCase());
    return {
      jobs: run.jobs.filter(job => passes(job.name) || passes(job.user)),
      faults: run.faults.filter(it => passes(it.target) || passes(it.name) || test(it.kind)),
    };
  };
  const exact = among(name => name === text);
  const isOnUnits = onUnits(run, text);
  if (isOnUnits) return {jobs: exact.jobs, faults: run.faults.filter(isOnUnits)};
  return exact.jobs.length + exact.faults.length > 0 ? exact : among(name => name.includes(text));
}

class Search {
  constructor(run, view, narrowGantt) {
    Object.assign(this, {run, view, narrowGantt, found: [], current: -1});
  }

  // A fault is shown with the jobs that it hit, and a job with all faults.
  narrow() {
    const {run} = this;
    const text = byId('find').value.trim().toLowerCase();
    const {jobs, faults} = text ? findAll(run, text) : run;
    const hit = new Set(text ? [...jobs, ...jobsOf(faults.flatMap(it => run.hits.of(it)))] : []);
    if (text && faults.length <= 20)
      faults.forEach(it => run.hits.sparedBy(it).forEach(hit.add, hit));
    this.found = text ? [...jobs, ...faults] : [];
    this.current = -1;
    this.narrowGantt({
      jobs: text ? run.jobs.filter(job => hit.has(job)) : jobs,
      faults: faults.length > 0 || jobs.length === 0 ? faults : run.faults,
    });
    const counts = joined(' and ', [
      jobs.length > 0 && counted(jobs.length, 'job'),
      faults.length > 0 && counted(faults.length, 'fault'),
    ]);
    fill(
      byId('found'),
      paragraph(counts ? `Found ${counts}.` : 'No job, user or fault matches.'),
      counts && hint('Enter goes to each in turn.'),
    ).hidden = !text;
    if (this.found.length === 1) this.describe(0);
  }

  describe(index, time = 0) {
    const item = this.found[index];
    const lines = item.attempts ? describeJob(this.run, item, time) : describeFault(this.run, item);
    const count = this.found.length;
    fill(
      byId('found'),
      lines.filter(Boolean).map(line => paragraph(line)),
      hint(
        (count > 1 ? `${showCount(index + 1)} of ${showCount(count)}; Enter goes on. ` : '') +
          'Empty the search to see all jobs again.',
      ),
    );
  }

  go(index, time) {
    const item = this.found[(this.current = index)];
    this.describe(index, time);
    this.view.jumpTo(item, time);
  }

  next() {
    if (this.found.length > 0) this.go((this.current + 1) % this.found.length);
  }

  // As one types: to the only match, or else to where all the matches are.
  follow() {
    this.narrow();
    if (this.found.length === 1) {
      this.go(0);
    } else if (this.found.length > 1) {
      const from = this.found.reduce((least, it) => Math.min(least, it.from), Infinity);
      this.view.jumpTo({from, to: this.found.reduce((most, it) => Math.max(most, it.to), 0)});
    }
  }

  // To a job or a fault from a list elsewhere on the page.
  reveal(item, time) {
    byId('find').value = this.run.text(item.attempts ? item.name : item.target);
    this.narrow();
    if (!this.found.includes(item)) this.found.push(item);
    this.go(this.found.indexOf(item), time);
    byId('history').scrollIntoView();
    byId('gantt').focus({preventScroll: true});
  }
}

export function setUpSearch(run, view, narrowGantt) {
  const search = new Search(run, view, narrowGantt);
  byId('find').addEventListener('input', () => search.follow());
  onKeys(byId('find'), {Enter: () => search.next()});
  return search;
}
