// A histogram whose ranges can be dragged. An end at the edge is open, which is null.

const [WIDTH, HEIGHT, SIDE, TOP] = [560, 96, 14, 16];

export default {
  props: ["edges", "step", "is_whole", "all", "left", "ranges", "lines", "colours", "can_drag"],
  emits: ["ranges"],
  data: () => ({ held: null, own: null, WIDTH, HEIGHT, TOP }),
  watch: {
    ranges() {
      if (!this.held) this.own = null;
    },
  },
  template: `
    <svg class="histogram" role="img" :viewBox="'0 0 ' + WIDTH + ' ' + (TOP + HEIGHT + 18)"
         :style="{cursor: can_drag ? 'ew-resize' : ''}"
         @pointerdown="grab" @pointermove="drag" @pointerup="held = null" @pointercancel="held = null">
      <template v-for="(count, at) in all">
        <rect v-bind="bar(at, count)" :fill="left ? '#d5dce4' : '#7f95ab'" />
        <rect v-if="left" v-bind="bar(at, left[at])" fill="#7f95ab" />
      </template>
      <polyline v-for="(line, at) in lines" :points="points(line)" fill="none" stroke-width="2.5"
                stroke-linejoin="round" :stroke="colours[at % colours.length]" opacity="0.85" />
      <g v-for="(range, at) in shown" :fill="colours[at % colours.length]">
        <rect :x="end(range, 'low')" :width="end(range, 'high') - end(range, 'low')"
              :y="TOP" :height="HEIGHT" opacity="0.16" />
        <text :x="(end(range, 'low') + end(range, 'high')) / 2" y="11" text-anchor="middle"
              font-weight="600">{{ range.name }}</text>
        <g v-for="side in ['low', 'high']" :transform="'translate(' + end(range, side) + ')'">
          <rect x="-1" width="2" :y="TOP" :height="HEIGHT" />
          <rect class="handle" x="-5" width="10" :y="TOP + HEIGHT / 2 - 13" height="26" rx="4" />
        </g>
      </g>
      <text v-for="tick in ticks" :x="x(tick)" :y="TOP + HEIGHT + 14" text-anchor="middle"
            fill="#566270">{{ tick }}</text>
    </svg>`,
  computed: {
    shown() {
      return this.own ?? this.ranges ?? [];
    },
    tallest() {
      return Math.max(1e-9, ...(this.all ?? []), ...(this.lines ?? []).flat());
    },
    ticks() {
      const [first, last] = [this.edges[0], this.edges.at(-1)];
      const gap = [1, 2, 5, 10, 20, 50, 100].map((n) => n * this.step).find((n) => (last - first) / n <= 10);
      const start = Math.ceil(first / gap);
      const count = Math.floor(last / gap) - start + 1;
      return Array.from({ length: count }, (_, n) => Number(((start + n) * gap).toPrecision(10)));
    },
  },
  methods: {
    x(value) {
      const share = (value - this.edges[0]) / (this.edges.at(-1) - this.edges[0]);
      return SIDE + Math.min(1, Math.max(0, share)) * (WIDTH - 2 * SIDE);
    },
    // A range of whole numbers covers the whole of its first and last bar.
    margin(side) {
      return this.is_whole ? { low: -0.5, high: 0.5 }[side] : 0;
    },
    end(range, side) {
      return this.x((range[side] ?? { low: -Infinity, high: Infinity }[side]) + this.margin(side));
    },
    bar(at, count) {
      const [x, height] = [this.x(this.edges[at]), (HEIGHT * count) / this.tallest];
      const width = Math.max(1, this.x(this.edges[at + 1]) - x - 1);
      return { x, width, height, y: TOP + HEIGHT - height };
    },
    points(line) {
      const bars = line.map((count, at) => this.bar(at, count));
      return bars.map(({ x, width, y }) => `${x + width / 2},${y}`).join(" ");
    },
    pointer({ clientX }) {
      const { left, width } = this.$el.getBoundingClientRect();
      return ((clientX - left) / width) * WIDTH;
    },
    value(x, side) {
      if (side === "low" ? x <= SIDE : x >= WIDTH - SIDE) return null;
      const share = Math.min(1, Math.max(0, (x - SIDE) / (WIDTH - 2 * SIDE)));
      const value = this.edges[0] + share * (this.edges.at(-1) - this.edges[0]) - this.margin(side);
      return Number((Math.round(value / this.step) * this.step).toPrecision(10));
    },
    grab(event) {
      if (!this.can_drag) return;
      const x = this.pointer(event);
      this.$el.setPointerCapture(event.pointerId);
      this.own = this.shown.map((range) => ({ ...range }));
      if (!this.own.length) {
        this.held = { from: x };
        return;
      }
      const ends = this.own.flatMap((_, at) => ["low", "high"].map((side) => ({ at, side })));
      const distance = ({ at, side }) => Math.abs(this.end(this.own[at], side) - x);
      this.held = ends.reduce((a, b) => (distance(b) < distance(a) ? b : a));
      this.drag(event);
    },
    drag(event) {
      if (!this.held) return;
      const [{ from, at, side }, x] = [this.held, this.pointer(event)];
      if (from === undefined) {
        const [range, value] = [this.own[at], this.value(x, side)];
        const moved = { ...range, [side]: value };
        const [low, high] = [moved.low ?? -Infinity, moved.high ?? Infinity];
        const meets = (other) => (other.low ?? -Infinity) <= high && low <= (other.high ?? Infinity);
        if (value === range[side] || low > high || this.own.some((o) => o !== range && meets(o))) return;
        this.own[at] = moved;
      } else {
        const [low, high] = [this.value(Math.min(from, x), "low"), this.value(Math.max(from, x), "high")];
        if (Math.abs(x - from) < 6 || (low ?? -Infinity) > (high ?? Infinity)) return;
        this.own = [{ low, high, name: "" }];
      }
      this.$emit("ranges", { ranges: this.own });
    },
  },
};
