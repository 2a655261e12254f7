'use strict';

const { format } = require('./money');

const WIDTH = 40;

function row(label, cents) {
  const amount = format(cents);
  return label.slice(0, WIDTH - amount.length - 1).padEnd(WIDTH - amount.length) + amount;
}

/** Returns an order as the text of its receipt. */
function receipt(order) {
  const rows = order.lines.map((line) => row(`${line.quantity} x ${line.name}`, line.amount));
  rows.push('-'.repeat(WIDTH), row('Subtotal', order.subtotal));
  rows.push(row('Shipping', order.shipping), row('Tax', order.tax), row('Total', order.total));
  return rows.join('\n');
}

module.exports = { receipt };
