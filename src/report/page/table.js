// A table that sorts by any column, and is searched by its text columns.

// A column is { title, value(row), show(value) }. One without `show` holds text.
// The rows come largest first. With `inside(row)`, a click on a row shows what that gives below it.
function addTable({ id, title, rows, columns, sortBy, onSearch, inside }) {
  if (rows.length === 0) return;
  const FIRST_ROWS = 15;
  const MORE_ROWS = 200;
  const texts = columns.filter((column) => !column.show);
  const state = { column: columns.find((c) => c.title === sortBy), sign: -1, limit: FIRST_ROWS };
  const body = make("tbody");
  const status = make("small");
  const more = make("button", { className: "more" }, "Show more");
  const search = make("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${title}` });
  search.hidden = rows.length <= FIRST_ROWS && !onSearch;

  function cell(column, row) {
    const value = column.value(row);
    const text = column.show ? column.show(value) : value;
    const td = make("td", { className: column.show ? "number" : "" }, text);
    if (column.title === "Name") Object.assign(td, { className: "name", title: value });
    if (column.title === "Share") {
      td.classList.add("share");
      td.style.setProperty("--share", percent(value / column.value(rows[0])));
    }
    return td;
  }

  function line(row) {
    const tr = make("tr", {}, ...columns.map((c) => cell(c, row)));
    if (!inside) return tr;
    let below = null;
    return Object.assign(tr, {
      tabIndex: 0,
      ariaExpanded: "false",
      onclick() {
        below ??= make("tr", { className: "inside" }, make("td", { colSpan: columns.length }, inside(row)));
        tr.ariaExpanded = String(!below.isConnected);
        if (below.isConnected) below.remove();
        else tr.after(below);
      },
      onkeydown: (event) => void (event.key === "Enter" && tr.click()),
    });
  }

  function render() {
    const query = search.value.toLowerCase();
    const found = rows.filter((row) => texts.some((c) => c.value(row).toLowerCase().includes(query)));
    const { value } = state.column;
    found.sort((a, b) => state.sign * ((value(a) > value(b)) - (value(a) < value(b))));
    const shown = found.slice(0, state.limit);
    body.replaceChildren(...shown.map(line));
    status.textContent = shown.length < rows.length
      ? `${count(shown.length)} of ${count(rows.length)}` : "";
    more.hidden = shown.length === found.length;
    heads.forEach((head, i) => {
      head.ariaSort = columns[i] !== state.column ? null : state.sign < 0 ? "descending" : "ascending";
    });
  }

  const heads = columns.map((column) => make("th", {
    className: column.show ? "number" : "",
    onclick() {
      state.sign = column === state.column ? -state.sign : column.show ? -1 : 1;
      state.column = column;
      render();
    },
  }, make("button", {}, column.title)));
  more.onclick = () => {
    state.limit += MORE_ROWS;
    render();
  };
  search.oninput = () => {
    render();
    onSearch?.(search.value.toLowerCase());
  };
  render();
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...heads)), body);
  byId("tables").append(make("section", { id },
    make("h2", {}, title, status, make("span", { className: "controls" }, search)),
    make("div", { className: "overflow" }, table), more));
}
