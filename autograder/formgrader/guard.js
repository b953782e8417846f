/* Formgrader's own page drops a failed save without a word, and turns a score out of range into the nearest. */
(() => {
  const failed = new Map(), banner = document.createElement("div");
  banner.role = "alert";
  banner.style = "position: fixed; inset: 0 0 auto; z-index: 9999; padding: 1em; color: white; background: #a82a21";
  const say = text => { banner.textContent = text; text ? document.body.append(banner) : banner.remove(); };

  jQuery(document).ajaxComplete((event, reply, {type, url, data}) => {
    if (type !== "PUT") return;
    const wasFailing = failed.size;
    reply.status === 200 ? failed.delete(url) : failed.set(url, data);
    if (failed.size) say("Not saved. Keep this page open, and start cpsy formgrader again: the page keeps trying.");
    else if (wasFailing) say("");
  });
  const again = (data, url) => jQuery.ajax({type: "PUT", url, data, headers: {"X-CSRFToken": getCookie("_xsrf")}});
  setInterval(() => failed.forEach(again), 2000);

  document.addEventListener("change", event => {
    const box = event.target;
    if (!box.matches(".score")) return;
    const grade = formgrader.grades.find(each => each.get("name") === box.id), highest = grade.get("max_score");
    if (box.validity.badInput || box.value < 0 || box.value > highest) {
      event.stopPropagation();
      box.value = grade.get("manual_score") ?? "";
      say("Not saved. The points must be from 0 to " + highest + ".");
    } else if (!failed.size) say("");
  }, true);

  addEventListener("beforeunload", event => {
    const box = document.activeElement, isTyped = box.dataset.typed;
    box.blur();
    if (failed.size || isTyped) event.preventDefault();
  });
  document.addEventListener("input", event => event.target.dataset.typed = "yes");
  document.addEventListener("change", event => delete event.target.dataset.typed);
})();
