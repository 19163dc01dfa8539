// No more of the user agent than a methods section reports, such as "Firefox 140 Windows".

// Each browser also claims to be some that stand below it.
const BROWSERS = Object.entries({
  Edge: /Edg(?:A|iOS)?\/(\d{1,4})/,
  Opera: /OPR\/(\d{1,4})/,
  Samsung: /SamsungBrowser\/(\d{1,4})/,
  Firefox: /(?:Firefox|FxiOS)\/(\d{1,4})/,
  Chrome: /(?:Chrome|CriOS)\/(\d{1,4})/,
  Safari: /Mac OS X.*Version\/(\d{1,4})/,
  WebKit: /AppleWebKit\/(\d{1,4})/,
});
const SYSTEMS = ["Windows", "Android", "iPhone", "iPad", "Mac", "CrOS", "Linux"];

/**
 * Returns the browser's name, main version and system, such as "Firefox 140 Windows".
 *
 * @param {{userAgent: string, maxTouchPoints: number}} navigator
 */
export function browserName({ userAgent, maxTouchPoints }) {
  const [browser = "browser"] = BROWSERS.flatMap(([name, pattern]) => {
    const version = pattern.exec(userAgent);
    return version ? [`${name} ${version[1]}`] : [];
  });
  let system = SYSTEMS.find((name) => userAgent.includes(name)) ?? "";
  // An iPad says that it is a Mac, and no Mac has a touch screen.
  if (system === "Mac" && maxTouchPoints > 1) system = "iPad";
  return `${browser} ${system}`.trim();
}
