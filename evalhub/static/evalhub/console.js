// Filters apply as they are changed.
document.addEventListener("change", ({ target }) => {
  const form = target.closest("form.filters");
  if (!form) return;
  const dependent = form.elements[target.dataset.clears];
  if (dependent) dependent.value = "";
  form.submit();
});

// A page that shows an unfinished job keeps itself up to date.
async function followJobs() {
  if (document.querySelector("[data-unfinished]") && !document.hidden) {
    const reply = await fetch(location.href).catch(() => null);
    if (reply?.ok) {
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      const content = fresh.getElementById("content");
      if (content) document.getElementById("content").replaceWith(content);
    }
  }
  setTimeout(followJobs, 1000);
}
setTimeout(followJobs, 500);
