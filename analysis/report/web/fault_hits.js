// Which jobs each fault hit. The log gives the reason that a job stopped, and that names a chip.
import {PORTS} from './fleet.js';

// The reasons of sim/cluster/fault_response.c and recovery.c, and the faults that give each.
const CAUSES = [
  [/^chip (\d+) failed/, 'fail'],
  [/^chip (\d+) is below/, 'health'],
  [/^chip (\d+) is drained/, 'drain'],
  [/^chip (\d+) is retired/, 'absent'],
  [/^chip (\d+) had corrupted/, 'corrupt'],
];
const LINK_CAUSE = /^(link:\S+|the data-centre network) failed|^failed links/;

export const jobsOf = attempts => [...new Set(attempts.map(attempt => attempt.job))];

export class FaultHits {
  constructor(run) {
    Object.assign(this, {run, stopped: new Map(), spared: new Map()});
    const cut = run.attempts.filter(it => it.ran && it.whyStopped).sort((a, b) => a.stop - b.stop);
    this.latest = new Map(); // by kind, then chip: the number of the last such fault there, from 1
    this.next = 0;
    for (const attempt of run.faults.length > 0 ? cut : []) {
      const fault = this.causeOf(attempt);
      if (!fault) continue;
      if (!this.stopped.has(fault)) this.stopped.set(fault, []);
      this.stopped.get(fault).push(attempt);
    }
  }

  takeFaultsUpTo(time) {
    const {run} = this;
    for (; this.next < run.faults.length && run.faults[this.next].from <= time; this.next++) {
      const {kind, scope, units} = run.faults[this.next];
      if (scope !== 'chips' || !CAUSES.some(cause => cause[1] === kind)) continue;
      if (!this.latest.has(kind)) this.latest.set(kind, new Int32Array(run.fleet.chips));
      const latest = this.latest.get(kind);
      run.eachUnit(units, chip => (latest[chip] = this.next + 1));
    }
  }

  causeOf(attempt) {
    const {run} = this;
    const reason = run.text(attempt.whyStopped);
    this.takeFaultsUpTo(attempt.stop);
    for (const [pattern, kind] of CAUSES) {
      const [, chip] = pattern.exec(reason) || [];
      if (!chip || !this.latest.has(kind)) continue;
      // If the page lacks some faults, the last that it has may be an older one.
      const fault = run.faults[this.latest.get(kind)[chip] - 1];
      return fault && fault.from >= attempt.job.from && fault;
    }
    if (!LINK_CAUSE.test(reason)) return null;
    let first = this.next;
    while (first > 0 && run.faults[first - 1].from === attempt.stop) first--;
    const suspects = run.faults.slice(first, this.next).filter(it => it.kind !== 'repair');
    return suspects.find(it => it.scope !== 'chips' && this.touches(it)(attempt)) || suspects.pop();
  }

  // Returns a test of whether an attempt holds one of its chips, or a chip that its links leave.
  touches(fault) {
    if (fault.scope === 'dcn') return () => false;
    const chips = new Set();
    const ports = fault.scope === 'links' ? PORTS.length : 1;
    this.run.eachUnit(fault.units, unit => chips.add(Math.floor(unit / ports)));
    return attempt => {
      let found = false;
      this.run.eachUnit(attempt.chips, chip => (found = found || chips.has(chip)));
      return found;
    };
  }

  // The attempts that it ended.
  of(fault) {
    return this.stopped.get(fault) || [];
  }

  // The jobs that ran on its chips while it lasted, and that it did not stop.
  sparedBy(fault) {
    if (!this.spared.has(fault)) {
      const stopped = new Set(jobsOf(this.of(fault)));
      const during = this.run.attempts.filter(
        it => it.ran && it.start < fault.to && it.stop > fault.from && !stopped.has(it.job),
      );
      this.spared.set(
        fault,
        fault.to > fault.from ? jobsOf(during.filter(this.touches(fault))) : [],
      );
    }
    return this.spared.get(fault);
  }

  // In chips times ticks: the work that it undid, and the time that its jobs stayed broken.
  costOf(fault) {
    return this.of(fault).reduce(
      (sum, it) => sum + (it.lost + it.free - it.stop) * this.run.sizeOf(it),
      0,
    );
  }
}
