// Starts the player, or says why it cannot start. Every browser must understand this file, so it is
// written in the JavaScript of 2009.

(function () {
  var settings = document.getElementById("boot");

  /**
   * Shows the paragraph that says why the player cannot start.
   *
   * @param {string} name The id of a paragraph of index.html.
   */
  function explain(name) {
    var paragraph = document.getElementById(name);
    if (paragraph) paragraph.removeAttribute("hidden");
  }

  // Of all that the player needs, this came last. tools/browser_support.js checks that.
  var isRecent = "findLastIndex" in Array.prototype;
  var alsoNeeded = settings && settings.getAttribute("data-needs");
  if (!settings || !isRecent || (alsoNeeded && !(alsoNeeded in window))) {
    explain("old_browser");
    return;
  }
  var player = document.createElement("script");
  player.type = "module";
  player.src = settings.getAttribute("data-player") || "";
  player.onerror = function () {
    explain("problem"); // One of its files did not arrive.
  };
  document.head.appendChild(player);
})();
