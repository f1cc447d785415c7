//! What `std::map`, `std::list` and `std::unordered_map` leave out of line.

use crate::machine::Machine;
use crate::stop::{Result, unsupported};
use crate::word::Pointer;

/// A node of a red-black tree starts with its colour, and then has these links. The header is a red node whose
/// parent is the root, and whose children are the first and the last node.
const PARENT: u64 = 8;
const LEFT: u64 = 16;
const RIGHT: u64 = 24;
/// The links of a node of a list.
const NEXT: u64 = 0;
const PREVIOUS: u64 = 8;

shims! { SHIMS, "":
    "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base"
        | "_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base" "p:p" |m, a| {
        Links(m).neighbour(a.pointer(0), RIGHT)?
    };
    "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base"
        | "_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base" "p:p" |m, a| {
        Links(m).neighbour(a.pointer(0), LEFT)?
    };
    "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_" ":bppp" |m, a| {
        Links(m).insert(a.pointer(1), a.pointer(2), if a.size(0) != 0 { LEFT } else { RIGHT }, a.pointer(3))?
    };
    "_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_" "p:pp" |m, a| {
        Links(m).erase(a.pointer(0), a.pointer(1)).map(|()| a.pointer(0))?
    };

    "_ZNSt8__detail15_List_node_base7_M_hookEPS0_" ":pp" |m, a| {
        Links(m).put_before(a.pointer(1), a.pointer(0), a.pointer(0))?
    };
    "_ZNSt8__detail15_List_node_base9_M_unhookEv" ":p" |m, a| Links(m).cut(a.pointer(0), a.pointer(0))?;
    "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_" ":ppp" |m, a| {
        Links(m).transfer(a.pointer(0), a.pointer(1), a.pointer(2))?
    };
    "_ZNSt8__detail15_List_node_base10_M_reverseEv" ":p" |m, a| Links(m).reverse(a.pointer(0))?;
    "_ZNSt8__detail15_List_node_base4swapERS0_S1_" ":pp" |m, a| Links(m).swap_lists(a.pointer(0), a.pointer(1))?;

    "_ZSt11_Hash_bytesPKvmm" "l:pll" |m, a| hash(&m.memory.read_bytes(a.pointer(0), a.size(1))?, a.size(2));
    "_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm" "l:pl" |m, a| next_bucket_count(m, a.pointer(0), a.size(1))?;
    "_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm" "cl:plll" |m, a| {
        let needed = (a.size(2).saturating_add(a.size(3)) as f64 / load_factor(m, a.pointer(0))?).ceil() as u64;
        let wanted = needed.max(a.size(1).saturating_mul(2)).max(13);
        let grows = needed > a.size(1) || a.size(1) == 1;
        if grows { (true, next_bucket_count(m, a.pointer(0), wanted)?) } else { (false, 0) }
    };
}

const fn opposite(side: u64) -> u64 {
    LEFT + RIGHT - side
}

struct Links<'a, 'm>(&'a mut Machine<'m>);

impl Links<'_, '_> {
    fn get(&mut self, node: Pointer, link: u64) -> Result<Pointer> {
        self.0.burn_fuel()?;
        self.0.memory.pointer(node.plus(link))
    }

    fn set(&mut self, node: Pointer, link: u64, to: Pointer) -> Result<()> {
        self.0.memory.set_pointer(node.plus(link), to)
    }

    fn is_red(&mut self, node: Pointer) -> Result<bool> {
        Ok(!node.is_null() && self.0.memory.integer(node, 4)? == 0)
    }

    fn paint(&mut self, node: Pointer, is_red: bool) -> Result<()> {
        self.0.memory.set_integer(node, 4, (!is_red).into())
    }

    fn is_header(&mut self, node: Pointer) -> Result<bool> {
        let parent = self.get(node, PARENT)?;
        Ok(self.is_red(node)? && (parent.is_null() || self.get(parent, PARENT)? == node))
    }

    /// The link by which the node hangs from its parent.
    fn side_of(&mut self, node: Pointer) -> Result<u64> {
        let parent = self.get(node, PARENT)?;
        Ok(if self.is_header(parent)? {
            PARENT
        } else if self.get(parent, LEFT)? == node {
            LEFT
        } else {
            RIGHT
        })
    }

    /// The next node in order, towards `side`. The header closes the ring.
    fn neighbour(&mut self, mut node: Pointer, side: u64) -> Result<Pointer> {
        if self.is_header(node)? {
            return self.get(node, opposite(side));
        }
        let mut below = self.get(node, side)?;
        if below.is_null() {
            while self.side_of(node)? == side {
                node = self.get(node, PARENT)?;
            }
            return self.get(node, PARENT);
        }
        while !below.is_null() {
            (node, below) = (below, self.get(below, opposite(side))?);
        }
        Ok(node)
    }

    fn attach(&mut self, parent: Pointer, side: u64, child: Pointer) -> Result<()> {
        self.set(parent, side, child)?;
        if child.is_null() { Ok(()) } else { self.set(child, PARENT, parent) }
    }

    fn replace(&mut self, old: Pointer, new: Pointer) -> Result<()> {
        let (parent, side) = (self.get(old, PARENT)?, self.side_of(old)?);
        self.attach(parent, side, new)
    }

    /// The node goes down on `side`, and its other child takes its place.
    fn rotate(&mut self, node: Pointer, side: u64) -> Result<()> {
        let risen = self.get(node, opposite(side))?;
        let inner = self.get(risen, side)?;
        self.replace(node, risen)?;
        self.attach(node, opposite(side), inner)?;
        self.attach(risen, side, node)
    }

    fn insert(&mut self, mut node: Pointer, parent: Pointer, side: u64, header: Pointer) -> Result<()> {
        self.0.set_pointers(node.plus(LEFT), &[Pointer::NULL; 2])?;
        self.attach(parent, if parent == header { PARENT } else { side }, node)?;
        for end in [LEFT, RIGHT] {
            if parent == header || (side == end && self.get(header, end)? == parent) {
                self.set(header, end, node)?;
            }
        }
        loop {
            let mut parent = self.get(node, PARENT)?;
            self.paint(node, parent != header)?;
            if parent == header || !self.is_red(parent)? {
                return Ok(());
            }
            let (above, side) = (self.get(parent, PARENT)?, self.side_of(parent)?);
            let uncle = self.get(above, opposite(side))?;
            if !self.is_red(uncle)? {
                if self.side_of(node)? != side {
                    self.rotate(parent, side)?;
                    parent = node;
                }
                self.rotate(above, opposite(side))?;
                return self.paint(above, true).and_then(|()| self.paint(parent, false));
            }
            self.paint(parent, false)?;
            self.paint(uncle, false)?;
            node = above;
        }
    }

    fn erase(&mut self, node: Pointer, header: Pointer) -> Result<()> {
        let ends = [self.neighbour(node, RIGHT)?, self.neighbour(node, LEFT)?];
        for (end, next) in [LEFT, RIGHT].into_iter().zip(ends) {
            if self.get(header, end)? == node {
                self.set(header, end, next)?;
            }
        }
        // A node with two children stays until its successor has left its own place, and can take this one.
        let has_both = !self.get(node, LEFT)?.is_null() && !self.get(node, RIGHT)?.is_null();
        let leaving = if has_both { ends[0] } else { node };
        let child = Some(self.get(leaving, LEFT)?).filter(|left| !left.is_null()).unwrap_or(self.get(leaving, RIGHT)?);
        if child.is_null() && !self.is_red(leaving)? {
            self.lend_black(leaving)?;
        }
        self.replace(leaving, child)?;
        if !child.is_null() {
            self.paint(child, false)?;
        }
        if has_both {
            self.replace(node, leaving)?;
            for side in [LEFT, RIGHT] {
                self.get(node, side).and_then(|child| self.attach(leaving, side, child))?;
            }
            self.is_red(node).and_then(|is_red| self.paint(leaving, is_red))?;
        }
        Ok(())
    }

    /// Gives the paths through a black node one more black node than all others have.
    fn lend_black(&mut self, mut node: Pointer) -> Result<()> {
        while !self.is_red(node)? && self.side_of(node)? != PARENT {
            let (parent, side) = (self.get(node, PARENT)?, self.side_of(node)?);
            let sibling = self.get(parent, opposite(side))?;
            if self.is_red(sibling)? {
                self.rotate_keeping_colour(parent, side)?;
                continue;
            }
            let (near, far) = (self.get(sibling, side)?, self.get(sibling, opposite(side))?);
            if self.is_red(far)? {
                self.rotate_keeping_colour(parent, side)?;
                return self.paint(far, false);
            } else if self.is_red(near)? {
                self.rotate_keeping_colour(sibling, opposite(side))?;
            } else {
                self.paint(sibling, true)?;
                node = parent;
            }
        }
        self.paint(node, false)
    }

    /// The two nodes that change places exchange their colours too.
    fn rotate_keeping_colour(&mut self, node: Pointer, side: u64) -> Result<()> {
        let risen = self.get(node, opposite(side))?;
        let colours = (self.is_red(node)?, self.is_red(risen)?);
        self.rotate(node, side)?;
        self.paint(risen, colours.0).and_then(|()| self.paint(node, colours.1))
    }

    fn join(&mut self, first: Pointer, second: Pointer) -> Result<()> {
        self.set(first, NEXT, second).and_then(|()| self.set(second, PREVIOUS, first))
    }

    fn cut(&mut self, first: Pointer, last: Pointer) -> Result<()> {
        let (before, after) = (self.get(first, PREVIOUS)?, self.get(last, NEXT)?);
        self.join(before, after)
    }

    fn put_before(&mut self, position: Pointer, first: Pointer, last: Pointer) -> Result<()> {
        let before = self.get(position, PREVIOUS)?;
        self.join(before, first).and_then(|()| self.join(last, position))
    }

    fn transfer(&mut self, position: Pointer, first: Pointer, end: Pointer) -> Result<()> {
        if position == end {
            return Ok(());
        }
        let last = self.get(end, PREVIOUS)?;
        self.cut(first, last).and_then(|()| self.put_before(position, first, last))
    }

    fn reverse(&mut self, head: Pointer) -> Result<()> {
        let mut node = head;
        loop {
            let (next, previous) = (self.get(node, NEXT)?, self.get(node, PREVIOUS)?);
            self.0.set_pointers(node, &[previous, next])?;
            if next == head {
                return Ok(());
            }
            node = next;
        }
    }

    fn swap_lists(&mut self, one: Pointer, other: Pointer) -> Result<()> {
        let mut ends = |head| Ok::<_, Box<crate::stop::Stop>>((self.get(head, NEXT)?, self.get(head, PREVIOUS)?));
        for (old, new, (first, last)) in [(one, other, ends(one)?), (other, one, ends(other)?)] {
            self.join(new, new)?;
            if first != old {
                self.put_before(new, first, last)?;
            }
        }
        Ok(())
    }
}

/// The 64-bit Murmur hash.
fn hash(bytes: &[u8], seed: u64) -> u64 {
    const FACTOR: u64 = 0xc6a4_a793_5bd1_e995;
    let (mix, (words, tail)) = (|value: u64| value ^ value >> 47, bytes.as_chunks());
    let add = |state: u64, value: u64| (state ^ value).wrapping_mul(FACTOR);
    let scrambled = words.iter().map(|&word| mix(u64::from_le_bytes(word).wrapping_mul(FACTOR)).wrapping_mul(FACTOR));
    let tail = (!tail.is_empty()).then(|| tail.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    mix(mix(scrambled.chain(tail).fold(seed ^ (bytes.len() as u64).wrapping_mul(FACTOR), add)).wrapping_mul(FACTOR))
}

fn load_factor(machine: &mut Machine, policy: Pointer) -> Result<f64> {
    Ok(f32::from_bits(machine.memory.integer(policy, 4)? as u32).into())
}

/// The first prime from `least` on. The policy notes how many elements fit.
fn next_bucket_count(machine: &mut Machine, policy: Pointer, least: u64) -> Result<u64> {
    let is_prime = |number: &u64| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
    let count = if least == 0 { Some(1) } else { (least.max(2)..1 << 40).find(is_prime) };
    let count = count.ok_or_else(|| unsupported("a hash table of 2^40 buckets"))?;
    let capacity = count as f64 * load_factor(machine, policy)?;
    machine.memory.set_integer(policy.plus(8), 8, capacity as u64).map(|()| count)
}
