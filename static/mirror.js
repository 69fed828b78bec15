// The live mirror sends one frame, waits for its answer, and then takes a new one. So none queue.
"use strict";

(() => {
  const [button, video, status] = ["mirror-switch", "mirror", "mirror-status"].map((id) => document.getElementById(id));
  if (!button) return;
  const canvas = document.createElement("canvas");
  const say = (words) => status.textContent === words || (status.textContent = words);

  function stop(words) {
    for (const track of video.srcObject?.getTracks() ?? []) track.stop();
    Object.assign(video, { srcObject: null, hidden: true });
    button.textContent = "Start the camera";
    say(words);
  }

  // Returns the seconds to wait before the next frame.
  async function reflect() {
    const scale = 320 / Math.max(video.videoWidth, video.videoHeight);
    Object.assign(canvas, { width: video.videoWidth * scale, height: video.videoHeight * scale });
    const pen = canvas.getContext("2d");
    pen.drawImage(video, 0, 0, canvas.width, canvas.height);
    // `toBlob` waits for an idle moment, which would halve the frame rate.
    const body = Uint8Array.from(atob(canvas.toDataURL("image/jpeg", 0.85).split(",")[1]), (each) => each.charCodeAt(0));
    const url = `${location.pathname}?${new URLSearchParams(new FormData(button.form))}`;
    const response = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout?.(20000) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const wait = response.headers.get("X-Wait-Seconds");
    if (wait === null) stop(page.querySelector("[role=alert]")?.textContent ?? "You are signed out.");
    if (!video.srcObject) return 0;
    if (response.status === 204) return +wait + 0.1 + Math.random() / 2;
    const figures = [...page.querySelectorAll("figure")].map((each) => document.adoptNode(each));
    await Promise.all(figures.map((each) => each.firstElementChild.decode()));
    const stage = document.getElementById("reflection");
    if (figures.length) stage?.replaceChildren(...figures);
    stage?.classList.toggle("unused", !figures.length);
    say(figures.length ? "Live. No frame is kept." : "No face found. Come closer, and face the light.");
    return +wait;
  }

  // While it is live, the next frame takes the slider's value with it.
  button.form.addEventListener("htmx:beforeRequest", (event) => video.srcObject && event.preventDefault());

  button.addEventListener("click", async () => {
    if (video.srcObject) return stop("The camera is off.");
    let stream;
    button.disabled = true;
    try {
      stream = video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } });
      video.hidden = false;
      await video.play();
    } catch {
      return stop("The browser offers no camera, or may not use it. It needs HTTPS, or this computer.");
    } finally {
      button.disabled = false;
    }
    button.textContent = "Stop the camera";
    while (video.srcObject === stream) {
      const due = performance.now() + 50;
      const seconds = document.hidden ? 0.5 : await reflect().catch(() => (say("Eigenweb did not answer. Trying again…"), 1));
      await pause(Math.max(1000 * seconds, due - performance.now()));
    }
  });
})();
