// Submits a form with a progress bar, and shows the response without navigation.

/** @type {(form: HTMLFormElement, submitter: HTMLElement | null) => void} */
export function sendWithProgress(form, submitter) {
  const progressBar = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
  if (!progressBar.hidden) return;
  // Without a value the bar is indeterminate, as it should be while the server works.
  /** @type {(done: number, total: number) => void} */
  const showProgress = (done, total) => (done < total ? progressBar.setAttribute("value", String(done / total)) : progressBar.removeAttribute("value"));

  const { progress, rows } = submitter?.dataset ?? {};
  const pollProgress = async () => showProgress(Number(await (await fetch(String(progress))).text()) || Infinity, Number(rows));
  const pollTimer = progress ? setInterval(() => pollProgress().catch(() => {}), 500) : undefined;

  const request = new XMLHttpRequest();
  request.responseType = "document";
  request.upload.addEventListener("progress", ({ loaded, total }) => showProgress(loaded, total));
  request.addEventListener("loadend", () => {
    clearInterval(pollTimer);
    progressBar.hidden = true;
    if (form.dataset.step) showNextStep(form, request);
    else showInForm(form, request.responseXML);
  });
  progressBar.hidden = false;
  request.open("POST", form.action);
  request.send(new FormData(form, submitter));
}

/**
 * The next step has a URL of its own. It is not loaded from there, since that would check the file again.
 * @type {(form: HTMLFormElement, request: XMLHttpRequest) => void}
 */
function showNextStep(form, request) {
  const nextMain = request.responseXML?.querySelector("main");
  if (!nextMain) {
    const notice = Object.assign(document.createElement("p"), { className: "notice notice-problem mt-4", role: "alert" });
    notice.append(String(form.dataset.step));
    form.prepend(notice);
    return notice.scrollIntoView();
  }
  const header = request.responseXML?.querySelector("header");
  if (header) document.querySelector("header")?.replaceWith(header);
  document.querySelector("main")?.replaceWith(nextMain);
  history.pushState("step", "", request.responseURL);
  addEventListener("popstate", () => location.reload(), { once: true });
  scrollTo(0, 0);
  nextMain.tabIndex = -1;
  nextMain.focus({ preventScroll: true });
  nextMain.style.outline = "none";
}

/**
 * The form stays, and with it the files that were chosen.
 * @type {(form: HTMLFormElement, responsePage: Document | null) => void}
 */
function showInForm(form, responsePage) {
  const [step, result] = [form.querySelector("#step"), responsePage?.querySelector("#step") ?? responsePage?.querySelector("main")];
  step?.replaceChildren(...(result?.childNodes ?? [String(form.dataset.inPlace)]));
  step?.scrollIntoView({ block: "nearest" });
  const pastImports = responsePage?.querySelector("#past");
  if (pastImports) document.querySelector("#past")?.replaceWith(pastImports);
}
