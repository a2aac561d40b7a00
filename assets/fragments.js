// Puts server-rendered HTML into the page. Nodes are changed in place, so that focus, scrolling
// and a slider in mid-drag all survive. The server has already escaped every text in it.
(function () {
  let overwrites = false; // even the field that has the focus

  function patchField(field, wanted, valueChanged) {
    if (field.hasAttribute("data-keep")) return;
    if (field.type === "checkbox") {
      field.checked = wanted.checked;
    } else if (field.tagName === "SELECT") {
      field.value = wanted.value;
    } else if (!field.matches(":active, [data-typing]") && (overwrites || valueChanged || field !== document.activeElement)) {
      field.value = wanted.value;
    }
  }

  function patch(node, wanted) {
    if (node.nodeName !== wanted.nodeName || node.type !== wanted.type || node.name !== wanted.name) {
      node.replaceWith(wanted);
    } else if (node.nodeType !== Node.ELEMENT_NODE) {
      if (node.data !== wanted.data) node.data = wanted.data;
    } else if (overwrites || node.matches("input, select") || !node.isEqualNode(wanted)) {
      const valueChanged = node.getAttribute("value") !== wanted.getAttribute("value");
      const field = wanted.matches("input, select") && { value: wanted.value, checked: wanted.checked };
      for (const name of node.getAttributeNames()) {
        if (!wanted.hasAttribute(name) && name !== "data-typing") node.removeAttribute(name);
      }
      for (const { name, value } of wanted.attributes) {
        if (node.getAttribute(name) !== value) node.setAttribute(name, value);
      }
      if (!wanted.hasAttribute("data-slot")) patchChildren(node, wanted); // a slot has a fragment of its own
      if (field) patchField(node, field, valueChanged);
    }
  }

  function patchChildren(parent, wanted) {
    const old = [...parent.childNodes];
    const fresh = [...wanted.childNodes];
    fresh.forEach((child, place) => (old[place] ? patch(old[place], child) : parent.append(child)));
    old.slice(fresh.length).forEach((child) => child.remove());
  }

  function fill(fragments, overwritesTyping) {
    overwrites = overwritesTyping === true;
    for (const [id, html] of Object.entries(fragments || {})) {
      const template = document.createElement("template");
      template.innerHTML = html;
      const slot = document.getElementById(id);
      if (slot) patchChildren(slot, template.content);
    }
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...window.dash_clientside.bloomwheel, fill };
})();
