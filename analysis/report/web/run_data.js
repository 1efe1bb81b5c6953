// Unpacks a run, as page/history.c packed it. Times stay in ticks.
/* global FAULT_TABLE */
import {CUBE_EDGE, Fleet, lastUpTo} from './fleet.js';
import {showInstant, showTime} from './format.js';
import {unpackAll, Unpacker} from './packed.js';

const ENDINGS = ['', 'finished', 'broke', 'evicted', 'moved', 'rejected', 'resized'];
const SCOPES = ['chips', 'links', 'dcn'];
const NO_WAITS = [];

// Texts and sets of units are pairs of numbers, and are too many to be objects. Each
// is known by its place here, and 0 is none.
class Pairs {
  constructor() {
    this.firsts = [0];
    this.seconds = [0];
  }

  add(first, second) {
    this.firsts.push(first);
    return this.seconds.push(second) - 1;
  }
}

export class Run {
  constructor(data) {
    const {history} = data;
    this.fleet = new Fleet(data.pods);
    this.end = data.end;
    this.ticksPerS = data.ticks_per_s;
    this.sampling = history.sifted;
    this.templates = ['', ...history.wordings];
    this.patterns = ['', ...history.patterns];
    this.textRefs = new Pairs(); // a template, and the number in it; those without one come first
    history.wordings.forEach((_, i) => this.textRefs.add(i + 1, 0));
    this.sets = new Pairs(); // a pattern, and its first unit
    this.patternSizes = new Map();
    this.attempts = [];
    this.since = 0;
    this.jobs = unpackAll(history.jobs, input => this.readJob(input));
    this.since = 0;
    this.faults = unpackAll(history.faults, input => this.readFault(input));
    this.since = 0;
    this.samples = unpackAll(data.timeline, input => ({
      time: (this.since += input.next()),
      queued: input.next(),
      running: input.next(),
      healthy: input.next(),
      busy: input.next(),
      largest: input.next(),
    }));
  }

  readTextRef(input) {
    const template = input.next();
    return typeof this.templates[template] === 'string'
      ? template
      : this.textRefs.add(template, input.next());
  }

  readUnits(input) {
    const pattern = input.next();
    return pattern && this.sets.add(pattern, input.next());
  }

  readJob(input) {
    const job = {
      name: this.readTextRef(input),
      slice: this.readTextRef(input),
      user: this.readTextRef(input),
      size: input.next(),
      priority: input.signed(),
      attempts: new Array(input.next()),
      from: 0,
      to: 0,
      colour: -1, // until the map first shows it
    };
    for (let i = 0; i < job.attempts.length; i++) job.attempts[i] = this.readAttempt(input, job);
    job.from = job.attempts[0].queued;
    job.to = job.attempts[job.attempts.length - 1].free;
    return job;
  }

  // One stay in the queue and the run after it. If it never ran, it starts where it ends.
  readAttempt(input, job) {
    const queued = (this.since += input.signed());
    const code = input.next();
    const ending = ENDINGS[code % ENDINGS.length];
    const flags = Math.floor(code / ENDINGS.length);
    const waits = flags > 1 ? new Array(flags >> 1) : NO_WAITS;
    let start = queued;
    for (let i = 0; i < waits.length; i++) {
      waits[i] = {from: start, to: (start += input.next()), reason: this.readTextRef(input)};
    }
    const attempt = {
      job,
      queued,
      waits,
      ending,
      ran: flags % 2 === 1,
      start,
      stop: start,
      free: start,
      lost: 0,
      whyStarted: 0,
      whyStopped: 0,
      chips: 0,
    };
    const wasCutShort = ending !== '' && ending !== 'finished';
    if (attempt.ran) {
      attempt.stop += input.next();
      attempt.whyStarted = this.readTextRef(input);
      attempt.chips = this.readUnits(input);
      attempt.lost = wasCutShort ? input.next() : 0;
      attempt.free = attempt.stop + (wasCutShort ? input.next() : 0);
    }
    if (wasCutShort) attempt.whyStopped = this.readTextRef(input);
    this.attempts.push(attempt);
    return attempt;
  }

  readFault(input) {
    const from = (this.since += input.next());
    const length = input.next();
    const code = input.next();
    const {kind, isFraction} = FAULT_TABLE[Math.floor(code / SCOPES.length)];
    const fault = {
      from,
      to: length ? from + length - 1 : this.end,
      lasts: !length,
      kind,
      scope: SCOPES[code % SCOPES.length],
      value: input.next() / (isFraction ? 1e4 : 1),
      name: this.readTextRef(input),
      target: this.readTextRef(input),
      units: this.readUnits(input),
      partialEnds: [],
    };
    for (let after = input.next(); after > 0; after = input.next()) {
      fault.partialEnds.push({time: from + after - 1, units: this.readUnits(input)});
    }
    return fault;
  }

  text(textRef) {
    const template = this.templates[this.textRefs.firsts[textRef]];
    return typeof template === 'string'
      ? template
      : `${template[0]}${this.textRefs.seconds[textRef]}${template[1]}`;
  }

  eachUnit(units, visit) {
    if (!units) return;
    const input = new Unpacker(this.patterns[this.sets.firsts[units]]);
    const visitOne = input.next() ? cube => this.fleet.eachChipOfCube(cube, visit) : visit;
    for (let unit = this.sets.seconds[units]; input.hasMore; ) {
      const gap = input.next();
      const length = input.next();
      for (let repeats = length % 2 ? input.next() : 1; repeats > 0; repeats--) {
        unit += gap;
        for (let left = length >> 1; left > 0; left--) visitOne(unit++);
      }
    }
  }

  countUnits(pattern) {
    const input = new Unpacker(this.patterns[pattern]);
    const each = input.next() ? CUBE_EDGE ** 3 : 1;
    let count = 0;
    while (input.hasMore) {
      input.next(); // the gap
      const length = input.next();
      count += (length >> 1) * (length % 2 ? input.next() : 1);
    }
    return each * count;
  }

  // A resize changes it. The job's last size stands in if the page lacks the attempt's chips.
  sizeOf({chips, job, ran, start, free}) {
    if (!chips) return ran && start === free ? 0 : job.size;
    const pattern = this.sets.firsts[chips];
    if (!this.patternSizes.has(pattern)) this.patternSizes.set(pattern, this.countUnits(pattern));
    return this.patternSizes.get(pattern);
  }

  sampleAt(time) {
    return lastUpTo(this.samples, sample => sample.time, time);
  }

  showLength(ticks) {
    return showTime(ticks / this.ticksPerS);
  }

  // To the second in a long run, and finer in a short one.
  showWhen(ticks) {
    const seconds = ticks / this.ticksPerS;
    return showInstant(
      seconds,
      Math.min(1, Math.max(seconds, this.end / this.ticksPerS / 1e3) / 1e3),
    );
  }
}
