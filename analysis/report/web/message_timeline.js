// When each chip's messages are under way, with those of one step picked out.
import {timeMarks} from './axis.js';
import {bestOf, byId, lineHeight, rem} from './dom.js';
import {brush, COLOURS, Painter, showLegend} from './paint.js';

const THIS_STEP = brush(COLOURS.ink);
const OTHER_STEPS = [brush('#9ccbe8'), brush('#5fa8d6')];
const MOST_ROWS = 64;

export class MessageTimeline {
  constructor(collective) {
    Object.assign(this, {collective, canvas: byId('timeline')});
    this.stride = Math.ceil(collective.chips / MOST_ROWS);
    showLegend(
      byId('timeline-legend'),
      [
        [THIS_STEP, 'this step'],
        [
          OTHER_STEPS[0],
          `other steps${this.stride > 1 ? `; one chip in ${this.stride} is drawn` : ''}`,
        ],
      ],
      1.6,
    );
  }

  x(timeS) {
    const [left, right] = [5 * rem(), this.width - 2 * rem()];
    return left + (timeS / this.collective.timeS) * (right - left);
  }

  stepAt(x) {
    const distance = step => Math.abs(this.x((step.start + step.landed) / 2) - x);
    const {steps} = this.collective;
    return steps.indexOf(bestOf(steps, step => -distance(step)));
  }

  draw(current) {
    const {
      collective: {steps, chips, timeS},
      stride,
    } = this;
    const line = lineHeight();
    const rows = Math.ceil(chips / stride);
    const height = Math.min(line, Math.floor((16 * line) / rows));
    const gap = height > 6 ? 1 : 0;
    this.width = this.canvas.clientWidth;
    const painter = new Painter(this.canvas, this.width, line + rows * height + line / 2);
    const marks = timeMarks(0, timeS, this.width / (0.6 * rem()));
    const paintStep = ({messages}, style) => {
      for (const {from, start, landed} of messages) {
        const top = line + (from / stride) * height;
        if (from % stride === 0)
          painter.box(this.x(start), top, this.x(landed), top + height - gap, style);
      }
    };
    for (const {at} of marks)
      painter.box(this.x(at), line, this.x(at) + 1, line + rows * height, brush(COLOURS.grid));
    steps.forEach((step, i) => paintStep(step, OTHER_STEPS[i % 2]));
    paintStep(steps[current], THIS_STEP);
    painter.flush();
    for (const {at, label} of marks) painter.text(label, this.x(at), line / 2, {align: 'center'});
    for (let row = 0; row < rows; row += 2 ** Math.ceil(Math.log2((0.9 * line) / height))) {
      painter.text(`chip ${row * stride}`, this.x(0) - 8, line + (row + 0.5) * height, {
        align: 'right',
      });
    }
  }
}
