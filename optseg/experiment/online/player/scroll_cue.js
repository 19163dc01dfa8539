// A bar with an arrow at the window's lower edge, for as long as there is more below it.

const NEAR_END_PX = 4;
const SCROLLED_SHARE = 0.6; // of the window's height, for each tap

// It is opaque, and a page that scrolls ends in an empty strip of its height. So no tap that was
// meant for it can reach a button, even just after it has gone.
const cue = document.createElement("div");
cue.id = "scroll_cue";
cue.hidden = true;
document.body.append(cue);

/** Returns the element that may have more to show, or null. */
function scroller() {
  const notice = document.querySelector("#notice:not([hidden])");
  if (notice) return notice;
  return document.querySelector("#stage.tall") ? document.documentElement : null;
}

/** Shows the arrow if there is more to scroll to, and else hides it. */
export function updateScrollCue() {
  const node = scroller();
  const height = node === document.documentElement ? innerHeight : (node?.clientHeight ?? 0);
  cue.hidden = !node || node.scrollHeight - node.scrollTop - height <= NEAR_END_PX;
}

cue.addEventListener("mousedown", (event) => event.preventDefault()); // A text field keeps the focus.
cue.onclick = () => scroller()?.scrollBy({ top: SCROLLED_SHARE * innerHeight, behavior: "smooth" });
addEventListener("scroll", updateScrollCue, { capture: true, passive: true });
addEventListener("resize", updateScrollCue);
