// Under `make dev`, reloads the page whenever cargo-leptos has built something.

const port = document.querySelector("[data-reload-port]")?.getAttribute("data-reload-port");

function connectToWatcher() {
  const socket = new WebSocket(`ws://${location.hostname}:${port}/live_reload`);
  socket.addEventListener("message", () => location.reload());
  socket.addEventListener("close", () => setTimeout(connectToWatcher, 1000));
}

connectToWatcher();
