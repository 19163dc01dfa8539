// A histogram whose ranges can be dragged. A range is {name, low, high}, and a "side" is "low" or
// "high". An end at the edge of the chart is open, which is null.

// Sizes are in the units of the SVG's viewBox.
const WIDTH = 560;
const HEIGHT = 96; // of the tallest bar
const SIDE_MARGIN = 14;
const TOP_MARGIN = 16;
const PLOT_WIDTH = WIDTH - 2 * SIDE_MARGIN;
const MIN_NEW_RANGE_WIDTH = 6; // a shorter drag is taken for a click
const MAX_TICK_INTERVALS = 10;

/** Return the value of a range's end, which for an open end is infinite. */
function endOf(range, side) {
  return range[side] ?? (side === "low" ? -Infinity : Infinity);
}

/** Return whether a range's low end lies above its high end. */
function isReversed(range) {
  return endOf(range, "low") > endOf(range, "high");
}

/** Return whether two ranges have a value in common. */
function overlaps(first, second) {
  return endOf(first, "low") <= endOf(second, "high") && endOf(second, "low") <= endOf(first, "high");
}

/** Return the nearest number from 0 to 1. */
function clampToUnit(fraction) {
  return Math.min(1, Math.max(0, fraction));
}

/** Return a number without floating-point noise, such as 0.3 for 0.30000000000000004. */
function withoutNoise(value) {
  return Number(value.toPrecision(10));
}

export default {
  props: [
    "edges", // of the bins
    "step", // what a dragged end is rounded to
    "is_whole", // whether the values are whole numbers
    "counts", // a bar for each bin
    "remaining_counts", // darker bars, for the candidates that a design leaves
    "ranges",
    "curves", // lines with a height for each bin
    "colours", // of the ranges and of the curves
    "can_drag",
  ],
  emits: ["ranges"],
  // `drag` is {startX} while a first range is drawn, and {index, side} while an end is moved.
  // `draggedRanges` are shown in place of `ranges` until the server has sent those back.
  data: () => ({ drag: null, draggedRanges: null, WIDTH, HEIGHT, TOP_MARGIN }),
  watch: {
    /** Show the server's new ranges, unless the user is still dragging. */
    ranges() {
      if (!this.drag) this.draggedRanges = null;
    },
  },
  template: `
    <svg class="histogram" role="img" :viewBox="'0 0 ' + WIDTH + ' ' + (TOP_MARGIN + HEIGHT + 18)"
         :style="{cursor: can_drag ? 'ew-resize' : ''}" @pointerdown="startDrag"
         @pointermove="continueDrag" @pointerup="drag = null" @pointercancel="drag = null">
      <template v-for="(count, bin) in counts">
        <rect v-bind="barRectangle(bin, count)" :fill="remaining_counts ? '#d5dce4' : '#7f95ab'" />
        <rect v-if="remaining_counts" v-bind="barRectangle(bin, remaining_counts[bin])" fill="#7f95ab" />
      </template>
      <polyline v-for="(curve, index) in curves" :points="curvePoints(curve)" fill="none" stroke-width="2.5"
                stroke-linejoin="round" :stroke="colours[index % colours.length]" opacity="0.85" />
      <g v-for="(range, index) in shownRanges" :fill="colours[index % colours.length]">
        <rect :x="xOfEnd(range, 'low')" :width="xOfEnd(range, 'high') - xOfEnd(range, 'low')"
              :y="TOP_MARGIN" :height="HEIGHT" opacity="0.16" />
        <text :x="(xOfEnd(range, 'low') + xOfEnd(range, 'high')) / 2" y="11" text-anchor="middle"
              font-weight="600">{{ range.name }}</text>
        <g v-for="side in ['low', 'high']" :transform="'translate(' + xOfEnd(range, side) + ')'">
          <rect x="-1" width="2" :y="TOP_MARGIN" :height="HEIGHT" />
          <rect class="handle" x="-5" width="10" :y="TOP_MARGIN + HEIGHT / 2 - 13" height="26" rx="4" />
        </g>
      </g>
      <text v-for="tick in ticks" :x="xOfValue(tick)" :y="TOP_MARGIN + HEIGHT + 14" text-anchor="middle"
            fill="#566270">{{ tick }}</text>
    </svg>`,
  computed: {
    /** Return the ranges to draw: those that are being dragged, or else the server's. */
    shownRanges() {
      return this.draggedRanges ?? this.ranges ?? [];
    },
    /** Return the largest count or height of a curve, which fills the chart's height. */
    maxCount() {
      return Math.max(1e-9, ...(this.counts ?? []), ...(this.curves ?? []).flat());
    },
    /** Return the difference between the highest and the lowest value on the axis. */
    axisSpan() {
      return this.edges.at(-1) - this.edges[0];
    },
    /** Return round values to label the axis with. */
    ticks() {
      const intervals = [1, 2, 5, 10, 20, 50, 100].map((multiple) => multiple * this.step);
      const interval = intervals.find((size) => this.axisSpan / size <= MAX_TICK_INTERVALS);
      const first = Math.ceil(this.edges[0] / interval);
      const last = Math.floor(this.edges.at(-1) / interval);
      return Array.from({ length: last - first + 1 }, (_, index) => withoutNoise((first + index) * interval));
    },
  },
  methods: {
    /** Return the horizontal position of a value, or the nearest edge if it is off the chart. */
    xOfValue(value) {
      return SIDE_MARGIN + clampToUnit((value - this.edges[0]) / this.axisSpan) * PLOT_WIDTH;
    },
    /** Return what is added to an end, so that a range of whole numbers covers its outer bars. */
    endPadding(side) {
      if (!this.is_whole) return 0;
      return side === "low" ? -0.5 : 0.5;
    },
    /** Return the horizontal position of one end of a range. */
    xOfEnd(range, side) {
      return this.xOfValue(endOf(range, side) + this.endPadding(side));
    },
    /** Return the x, y, width and height of a bin's bar. */
    barRectangle(bin, count) {
      const x = this.xOfValue(this.edges[bin]);
      const width = Math.max(1, this.xOfValue(this.edges[bin + 1]) - x - 1);
      const height = (HEIGHT * count) / this.maxCount;
      return { x, width, height, y: TOP_MARGIN + HEIGHT - height };
    },
    /** Return the points of a polyline that has a curve's height in the middle of each bin. */
    curvePoints(curve) {
      const bars = curve.map((count, bin) => this.barRectangle(bin, count));
      return bars.map(({ x, width, y }) => `${x + width / 2},${y}`).join(" ");
    },
    /** Return the horizontal position of a pointer event, in the viewBox's units. */
    xOfPointer({ clientX }) {
      const { left, width } = this.$el.getBoundingClientRect();
      return ((clientX - left) / width) * WIDTH;
    },
    /** Return the rounded value of an end that is dragged to x, or null if that makes it open. */
    endValueAt(x, side) {
      const isAtEdge = side === "low" ? x <= SIDE_MARGIN : x >= WIDTH - SIDE_MARGIN;
      if (isAtEdge) return null;
      const fraction = clampToUnit((x - SIDE_MARGIN) / PLOT_WIDTH);
      const value = this.edges[0] + fraction * this.axisSpan - this.endPadding(side);
      return withoutNoise(Math.round(value / this.step) * this.step);
    },
    /** Take hold of the end that is nearest to the pointer, or start a range if there is none. */
    startDrag(event) {
      if (!this.can_drag) return;
      const x = this.xOfPointer(event);
      this.$el.setPointerCapture(event.pointerId);
      this.draggedRanges = this.shownRanges.map((range) => ({ ...range }));
      if (this.draggedRanges.length === 0) {
        this.drag = { startX: x };
        return;
      }
      const ends = this.draggedRanges.flatMap((_, index) => ["low", "high"].map((side) => ({ index, side })));
      const distance = ({ index, side }) => Math.abs(this.xOfEnd(this.draggedRanges[index], side) - x);
      this.drag = ends.reduce((nearest, end) => (distance(end) < distance(nearest) ? end : nearest));
      this.continueDrag(event);
    },
    /** Let the ranges follow the pointer during a drag, and emit them if they have changed. */
    continueDrag(event) {
      if (!this.drag) return;
      const x = this.xOfPointer(event);
      const { startX, index, side } = this.drag;
      const hasChanged = startX === undefined ? this.moveEnd(index, side, x) : this.drawRange(startX, x);
      if (hasChanged) this.$emit("ranges", { ranges: this.draggedRanges });
    },
    /** Move an end to x, unless its range would be reversed or meet another. Return if it moved. */
    moveEnd(index, side, x) {
      const range = this.draggedRanges[index];
      const moved = { ...range, [side]: this.endValueAt(x, side) };
      const meetsAnother = this.draggedRanges.some((other) => other !== range && overlaps(other, moved));
      if (moved[side] === range[side] || isReversed(moved) || meetsAnother) return false;
      this.draggedRanges[index] = moved;
      return true;
    },
    /** Make the only range run between two positions, if they are far enough apart. Return if so. */
    drawRange(startX, x) {
      const low = this.endValueAt(Math.min(startX, x), "low");
      const high = this.endValueAt(Math.max(startX, x), "high");
      const range = { low, high, name: "" };
      if (Math.abs(x - startX) < MIN_NEW_RANGE_WIDTH || isReversed(range)) return false;
      this.draggedRanges = [range];
      return true;
    },
  },
};
