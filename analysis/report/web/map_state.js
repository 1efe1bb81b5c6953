// The state of every chip and link at one time.
import {PORTS} from './fleet.js';

export const TROUBLE = {failed: 1, unhealthy: 2, drained: 4, loaded: 8};
export const LINK = {slow: 1, failed: 2};

const UNUSABLE_STATUS = 3; // error, and offline after it

function chipTrouble({verb, value}) {
  if (verb === 'fail' || (verb === 'status' && value >= UNUSABLE_STATUS)) return TROUBLE.failed;
  if (verb === 'drain') return TROUBLE.drained;
  if (verb === 'health' && value < 1) return TROUBLE.unhealthy;
  return verb === 'load' && value > 0 ? TROUBLE.loaded : 0;
}

function linkTrouble({verb, value}) {
  if (verb === 'fail' || (verb === 'degrade' && value === 0)) return LINK.failed;
  return (verb === 'degrade' ? value < 1 : value > 0) ? LINK.slow : 0;
}

export const troubleOf = fault =>
  fault.scope === 'chips' ? chipTrouble(fault) : linkTrouble(fault);

export class MapState {
  constructor(run, time) {
    // At the very end, what was under way just before it.
    const at = Math.min(time, run.end - 1);
    const covers = (from, to) => from <= at && at < to;
    Object.assign(this, {run, at});
    this.running = run.chapters.filter(
      chapter => chapter.ran && covers(chapter.start, chapter.free),
    );
    this.waiting = run.chapters.filter(chapter => covers(chapter.queued, chapter.start));
    this.faults = run.faults.filter(
      fault => covers(fault.from, fault.to) || (fault.lasts && fault.from <= time),
    );

    this.holder = new Int32Array(run.fleet.chips).fill(-1); // an index into `running`
    this.isShared = new Uint8Array(run.fleet.chips);
    this.running.forEach((chapter, index) =>
      run.eachUnit(chapter.chips, chip => {
        this.isShared[chip] = this.holder[chip] >= 0;
        this.holder[chip] = index;
      }),
    );

    this.chips = new Uint8Array(run.fleet.chips);
    this.links = new Uint8Array(run.fleet.chips * PORTS.length);
    for (const fault of this.faults) {
      const [units, trouble] = [this[fault.scope], troubleOf(fault)];
      if (units) {
        this.eachStruck(fault, unit => {
          units[unit] |= trouble;
        });
      }
    }
  }

  eachStruck(fault, visit) {
    const mended = new Set();
    for (const {time, units} of fault.mendings) {
      if (time <= this.at) this.run.eachUnit(units, unit => mended.add(unit));
    }
    this.run.eachUnit(fault.units, unit => mended.has(unit) || visit(unit));
  }

  jobsOn(chip) {
    if (!this.isShared[chip]) return this.holder[chip] < 0 ? [] : [this.running[this.holder[chip]]];
    return this.running.filter(chapter => {
      let found = false;
      this.run.eachUnit(chapter.chips, unit => {
        found = found || unit === chip;
      });
      return found;
    });
  }

  // Each is [fault, port]: on the chip itself, with no port, or on a link that leaves it.
  faultsOn(chip) {
    const found = [];
    for (const fault of this.faults) {
      const ports = fault.scope === 'links' ? PORTS.length : 1;
      if (fault.scope !== 'dcn') {
        this.eachStruck(
          fault,
          unit =>
            Math.floor(unit / ports) === chip &&
            found.push([fault, ports > 1 && PORTS[unit % ports]]),
        );
      }
    }
    return found;
  }
}
