// A shopping cart.
import { format, parse as read } from "./money.js";

const TAX = 0.19, NAMES = ['one (', "two"];

export class Cart extends Array {
  static empty = new Cart();
  total(discount = 0, ...rest) {
    let sum = 0
    for (const { price, count } of this) sum += price * count
    return sum > 100 ? sum - discount : sum;
  }
}

function label(item, index) {
  return `${index + 1}: ${item.name} {`;
}

async function checkout(cart) {
  try {
    switch (await cart.total(5)) {
      case 0:
        throw new Error("empty");
      default:
        cart.forEach((item, index) => console.log(label(item, index)));
    }
  } catch (error) {
    if (/empty[)]/.test(error.message)) return null;
    else throw error;
  }
  return { paid: format(read("12.50") * (1 + TAX)), NAMES, [cart.length]: [1, 2, 3] };
}

checkout(Cart.empty).then(result => result?.paid);
