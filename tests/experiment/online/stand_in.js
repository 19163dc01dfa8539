// The calls of jatos.js that optseg makes, against the server in stand_in.py.
(() => {
  let session = { data: {}, version: null };
  let hasEnded = false;

  async function ask(path, body) {
    const response = await fetch(path, body === undefined ? {} : { method: "POST", body });
    if (!response.ok) throw `${path} failed: ${response.status}`; // text, as JATOS rejects with
    return response.json();
  }

  function hear(news) {
    if (news.version >= session.version) session = news;
  }

  // As with JATOS, the session looks empty while its channel is down.
  const listen = () => ask("../batch").then(hear, () => (session = { data: {}, version: null }));
  const loaded = ask("initData").then(async (given) => {
    Object.assign(window.jatos, given);
    await listen();
    setInterval(listen, 100);
  });

  window.jatos = {
    batchSessionVersioning: true,
    onLoad: (callback) => void loaded.then(callback),
    batchSession: {
      getAll: () => structuredClone(session.data),
      async set(name, value) {
        if (session.version === null) throw "no channel";
        const versioning = window.jatos.batchSessionVersioning;
        const patch = { name, value, version: session.version, versioning };
        const news = await ask("../batch", JSON.stringify(patch));
        hear(news);
        if (!news.accepted) throw "outdated";
      },
    },
    appendResultData: (text) => ask("resultData", text),
    async endStudyWithoutRedirect(successful) {
      if (hasEnded) throw "ended already";
      hasEnded = true;
      await ask(`../end?successful=${successful}`);
    },
  };
})();
