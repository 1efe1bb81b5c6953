// The page of one collective.
import {Collective, showDirection} from './collective_data.js';
import {
  addTo,
  byId,
  clamp,
  drawToFit,
  fill,
  hint,
  html,
  onKeys,
  pageData,
  paragraph,
  playButton,
  rem,
  shortList,
  showHeader,
  tile,
} from './dom.js';
import {PORTS} from './fleet.js';
import {counted, joined, showBytes, showCount, showPercent, showRate, showTime} from './format.js';
import {MessageTimeline} from './message_timeline.js';
import {Painter, showLegend} from './paint.js';
import {Pieces} from './pieces.js';
import {layOutSlice} from './slice_layout.js';
import {drawDamage, drawLoad, drawMessage, drawTag, paintSlice} from './slice_paint.js';
import {addTooltip, pointIn} from './tooltip.js';

const MAX_LISTED = 4;
const MAX_FOLLOWED_CHIPS = 64; // as in sim/network/recording.h

const showLoad = load =>
  `${showDirection(load)}: ${showBytes(load.bytes)} in ${showTime(load.busyS)}`;

function showTotals({title, summary, about}, {steps, links}, loads) {
  const [result] = about.results;
  const messages = steps.reduce((sum, step) => sum + step.messages.length, 0);
  const fabric = about.twisted ? `twisted ${about.fabric}` : about.fabric;
  const shape = `${about.device} ${about.shape.join('x')} ${fabric}`;
  showHeader({
    kind: 'collective',
    title,
    note: summary && `${summary[0].toUpperCase()}${summary.slice(1)}.`,
    facts: [
      `takes ${showTime(result.time_s)}`,
      `${showBytes(result.bytes)} a rank`,
      `${about.slices > 1 ? `${about.slices} × ` : ''}${shape}`,
      counted(about.chips, 'chip'),
      result.ranks < about.chips && `teams of ${result.ranks}`,
      about.failed_links > 0 && counted(about.failed_links, 'failed link'),
      about.degraded_links > 0 && counted(about.degraded_links, 'slow link'),
    ],
  });
  addTo(
    'tiles',
    tile('Time', showTime(result.time_s), `the bound is ${showTime(result.bound_s)}`),
    tile('Steps', showCount(steps.length), `of ${counted(messages, 'message')} in all`),
    tile(
      'Bus bandwidth',
      showRate(result.busbw_bytes_per_s),
      `algorithm: ${showRate(result.algbw_bytes_per_s)}`,
    ),
    loads.length > 0 &&
      tile(
        'Busiest link',
        showPercent(loads[0].busyS / result.time_s),
        `of the time: ${showDirection(loads[0])}`,
      ),
    loads.length > 0 &&
      tile(
        'Links used',
        showPercent(loads.length / (2 * links.length)),
        `${showCount(loads.length)} of ${showCount(2 * links.length)} directions`,
      ),
  );
}

function describeMessages(messages) {
  const sizes = messages.map(message => message.bytes).sort((a, b) => a - b);
  const [least, most] = [sizes[0], sizes[sizes.length - 1]].map(showBytes);
  const size = least === most ? least : `${least} to ${most}`;
  return `${counted(messages.length, 'message')} of ${size}`;
}

function describeUse(messages) {
  const reduced = messages.filter(message => message.isReduced).length;
  if (reduced === messages.length) return 'Receivers reduce them into their own data.';
  return reduced > 0
    ? `Receivers reduce ${showCount(reduced)} of them, and keep the rest.`
    : 'Receivers keep them.';
}

class Stepper {
  constructor(data, collective) {
    Object.assign(this, {data, collective, canvas: byId('picture'), step: 0});
    this.followed = collective.steps[0].messages[0].from;
    this.timeline = new MessageTimeline(collective);
    this.pieces = new Pieces(data);
  }

  // The picture takes what is left of the first screen, above its legend.
  layOut() {
    const top = this.canvas.getBoundingClientRect().top + window.scrollY;
    this.room = clamp(window.innerHeight - top - 9 * rem(), 18 * rem(), 38 * rem());
    this.layout = layOutSlice(this.data, this.collective, this.canvas.clientWidth, this.room);
    const has = test => this.collective.links.some(test);
    fill(
      byId('picture-hint'),
      joined(' ', [
        this.layout.hint,
        this.layout.hint &&
          this.data.wrap.includes(true) &&
          'A link that wraps round is a stub at each end.',
        this.data.switched && "A diamond is a host's switch.",
        has(link => PORTS[link.port] === 'dcn') && 'A dot is the data-centre network.',
      ]),
    );
    this.go(this.step);
  }

  go(step) {
    const {steps} = this.collective;
    this.step = clamp(step, 0, steps.length - 1);
    const ranges = {
      step: [this.step, this.step + 1],
      'so far': [0, this.step + 1],
      all: [0, steps.length],
    };
    this.loads = this.collective.loadsIn(...ranges[byId('loads').value]);
    const messages = this.sentBy(this.followed);
    this.tags = this.layout.radius >= 0.8 * rem() ? this.pieces.tagsIn(this.step) : [];
    paintSlice(new Painter(this.canvas, this.canvas.clientWidth, this.layout.height), this.layout, {
      loads: this.loads,
      messages,
      followed: this.followed,
      tags: this.tags,
    });
    this.pieces.draw(this.step, this.followed, this.room);
    this.timeline.draw(this.step);
    this.explain(steps[this.step], messages);
    this.showPictureLegend();
    byId('slider').value = this.step + 1;
    fill(byId('now'), `Step ${showCount(this.step + 1)} of ${showCount(steps.length)}`);
  }

  follow(chip) {
    this.followed = clamp(chip, 0, this.collective.chips - 1);
    this.go(this.step);
  }

  sentBy(chip) {
    return this.collective.steps[this.step].messages.filter(message => message.from === chip);
  }

  explain(step, own) {
    fill(
      byId('step'),
      html('h3', {}, describeMessages(step.messages)),
      paragraph(
        `From ${showTime(step.start)} to ${showTime(step.landed)}. ${describeUse(step.messages)}`,
      ),
      shortList(
        `Chip ${this.followed} sends${own.length > 0 ? '' : ' nothing'}`,
        own.slice(0, MAX_LISTED),
        MAX_LISTED,
        message => this.describeMessage(message),
      ),
      own.length > MAX_LISTED &&
        html(
          'details',
          {},
          html('summary', {}, `and ${showCount(own.length - MAX_LISTED)} more`),
          own.slice(MAX_LISTED).map(message => this.describeMessage(message)),
        ),
      shortList('Busiest links', this.loads, 2, showLoad),
      this.pieces.count === 0 &&
        this.collective.chips > MAX_FOLLOWED_CHIPS &&
        hint(`The pieces of the data are shown for up to ${MAX_FOLLOWED_CHIPS} chips.`),
    );
  }

  describeMessage(message) {
    const {to, bytes, start, landed} = message;
    const load = this.pieces.describeLoad(this.step, message);
    return html(
      'div',
      {},
      `${showBytes(bytes)} to chip ${to}, in ${showTime(landed - start)}`,
      load && hint(load),
    );
  }

  showPictureLegend() {
    const across = side => [
      [0, 0.35 * side],
      [2.5 * side, 0.35 * side],
    ];
    const load = share => (painter, side) => drawLoad(painter, across(side), share, 14);
    const damage = share => (painter, side) => drawDamage(painter, [side, side / 2], share, 12);
    const has = test => this.collective.links.some(({share}) => test(share));
    const longestS = this.loads.length > 0 ? this.loads[0].busyS : 0;
    showLegend(
      byId('picture-legend'),
      [
        longestS > 0 && [load(1), `busy for ${showTime(longestS)}`],
        longestS > 0 && [load(0.5), showTime(longestS / 2)],
        [load(0), 'hardly busy'],
        [
          (painter, side) =>
            drawMessage(painter, [0, 0.7 * side], [2 * side, 0.7 * side], 0, [side, 0]),
          `from chip ${this.followed}`,
        ],
        this.tags.length > 0 && [
          (painter, side) => drawTag(painter, [side, side / 2], 'n'),
          this.pieces.isByPiece ? 'carries piece n' : 'carries data of chip n',
        ],
        has(share => share > 0 && share < 1) && [damage(0.5), 'slow link'],
        has(share => share === 0) && [damage(0), 'failed link'],
      ].filter(Boolean),
      2,
    );
  }

  chipAt(x, y) {
    const {points, radius} = this.layout;
    return points.findIndex(point => Math.hypot(point[0] - x, point[1] - y) <= radius + 2);
  }

  describeChip(chip) {
    const sent = this.sentBy(chip);
    const leaving = this.loads.filter(
      ({link, isInward}) => (isInward ? link.end : link.chip) === chip,
    );
    return [
      `chip ${chip}`,
      sent.length > 0 ? `Sends ${describeMessages(sent)}` : 'Sends nothing in this step',
      ...leaving.map(showLoad),
    ];
  }
}

function setUpSteps(data, collective) {
  const stepper = new Stepper(data, collective);
  const {canvas} = stepper;
  const last = collective.steps.length - 1;
  const [earlier, later] = [-1, 1].map(side => () => stepper.go(stepper.step + side));
  byId('slider').max = last + 1;
  byId('slider').addEventListener('input', event => stepper.go(event.target.valueAsNumber - 1));
  byId('earlier').addEventListener('click', earlier);
  byId('later').addEventListener('click', later);
  byId('loads').addEventListener('change', () => stepper.go(stepper.step));
  playButton(
    byId('play'),
    clamp(20000 / last, 60, 900),
    () => stepper.step === last && stepper.go(0),
    () => {
      later();
      return stepper.step < last;
    },
  );
  const keys = {
    ArrowLeft: earlier,
    ArrowRight: later,
    ArrowUp: () => stepper.follow(stepper.followed - 1),
    ArrowDown: () => stepper.follow(stepper.followed + 1),
  };
  onKeys(document, keys, event => event.target !== byId('loads'));
  canvas.addEventListener('click', event => {
    const chip = stepper.chipAt(...pointIn(canvas, event));
    if (chip >= 0) stepper.follow(chip);
  });
  addTooltip(
    canvas,
    (x, y) => stepper.chipAt(x, y) >= 0 && stepper.describeChip(stepper.chipAt(x, y)),
  );
  byId('timeline').addEventListener('click', event =>
    stepper.go(stepper.timeline.stepAt(pointIn(byId('timeline'), event)[0])),
  );
  drawToFit(() => stepper.layOut());
}

function showCollective(data) {
  const collective = new Collective(data);
  showTotals(data, collective, collective.loadsIn(0, collective.steps.length));
  if (collective.steps.length > 0) {
    setUpSteps(data, collective);
  } else {
    fill(byId('steps'), paragraph('No message is sent.'));
    byId('messages').hidden = true;
  }
}

showCollective(pageData());
