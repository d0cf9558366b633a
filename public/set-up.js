// Offers the browser's time zone to the first editor of a site that is still on its machine's UTC.

const select = document.querySelector("select[name=zone]");
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
if (select instanceof HTMLSelectElement && [...select.options].some((option) => option.value === timeZone)) {
  select.value = timeZone;
}
