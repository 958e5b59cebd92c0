/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CQ: its adapter, ib_core's poller, and ib_dim's hold and listening, through a
 * detach and perhaps a free. A policy is any choice at all, and so is marking. An atomic block stands for
 * cq->lock or a driver's lock; Spin says nothing about memory ordering.
 *
 * Checked: once all is quiet, nothing is left in a live CQ and it is armed for any; and
 * ib_dim does nothing to a CQ that has been freed.
 *
 * -DARMING= and -DPOLLER= choose the variant, and -DBUG= plants a bug.
 */
#define EVENT 1			/* raises an event for what is there; returns 0 */
#define REPORT 2		/* returns 1 for it instead */
#define COUNT 3			/* returns how many */
#define REPORT_UNARMED 4	/* returns 1 and does not arm */
#define REPORT_EVENT 5		/* returns 1 and raises an event */

#define SOFTIRQ 1
#define WORKQUEUE 2

#define NO_POLL_AT_DETACH 1
#define TIMER_NOT_AWAITED 2
#define HOLD_AFTER_DETACH 3
#define BACKSTOP_NOT_RECHECKED 4

#define FOR_MARKED 1
#define FOR_ANY 2

#define COMPLETIONS 2
#if POLLER == SOFTIRQ
#define NR_POLLERS 2
#else
#define NR_POLLERS 1
#endif

byte queued, events, armed = FOR_ANY;
bool marked, scheduled, polling;
bool attached = true, held, backstop, timer_set, timer_running;
bool has_qp = true, disabled, freed;

/* irq_poll ignores this until its handler has completed; a work item does not. */
inline schedule_poller()
{
	scheduled = scheduled || !disabled
}

inline end_hold()
{
	assert(!freed);
	held = false;
	backstop = false;
	schedule_poller()
}

active proctype adapter()
{
	byte made;

	do
	:: atomic {
		has_qp && made < COMPLETIONS ->
		made++;
		queued++;
		if
		:: marked = true -> events = events + (armed > 0); armed = 0
		:: armed == FOR_ANY -> events++; armed = 0
		:: armed != FOR_ANY
		fi
	}
	:: break
	od;
	/* One event that nobody asked for. */
	if
	:: atomic { has_qp -> events++ }
	:: skip
	fi
}

active proctype handler()
{
	bool saw_hold;

end:	do
	:: atomic { events -> events--; saw_hold = held };
		if
		:: !saw_hold -> schedule_poller()
		:: else
		fi
	od
}

/* The worst of drivers: a later arming replaces an earlier, as on siw. */
inline arm(how, missed)
{
	atomic {
		missed = (ARMING == EVENT -> 0 : (ARMING == COUNT -> queued : queued > 0));
		if
		:: queued && (marked || how == FOR_ANY) && (ARMING == EVENT || ARMING == REPORT_EVENT) ->
			events = (events < 2 -> events + 1 : events);
			armed = 0
		:: queued && ARMING == REPORT_UNARMED
		:: else -> armed = how
		fi
	}
}

inline end_round(holding)
{
	if
	:: holding = false	/* the fast path arms without looking */
	:: atomic {
		if
		:: !held && (attached || BUG == HOLD_AFTER_DETACH) ->
			held = true;
			backstop = false;
			timer_set = true
		:: skip
		fi;
		holding = held
	}
	fi
}

/* With no lock, but for setting the timer, which is skipped if that seems to be running. */
inline listen(missed)
{
	if
	:: backstop
	:: atomic {
		if
		:: attached && !held -> backstop = true; timer_set = true
		:: else
		fi
	}
	fi;
	arm(FOR_MARKED, missed);
	missed = missed || (!backstop && BUG != BACKSTOP_NOT_RECHECKED)
}

/* A softirq poller is complete before it arms, so two can overlap. */
active [NR_POLLERS] proctype poller()
{
	bool holding;
	byte missed;

end:	do
	:: atomic {
		scheduled && !polling ->
		polling = true;
		scheduled = POLLER == SOFTIRQ
	};
		if
		:: atomic { queued = 0; marked = false }
		:: skip		/* poll_cq failed, or missed what was arriving */
		fi;
#if POLLER == SOFTIRQ
		atomic { scheduled = false; polling = false };
#endif
		end_round(holding);
		if
		:: holding
		:: !holding -> arm(FOR_ANY, missed)
		:: !holding && attached -> listen(missed)
		fi;
		if
		:: missed -> schedule_poller()
		:: else
		fi;
#if POLLER == WORKQUEUE
		polling = false;
#endif
		atomic { holding = false; missed = 0 }
	od
}

active proctype timer()
{
end:	do
	:: atomic { timer_set -> timer_set = false; timer_running = true };
		atomic {
			assert(!freed);
			if
			:: held || backstop -> end_hold()
			:: else
			fi;
			timer_running = false
		}
	od
}

/* A post, a QP's failure or a change of settings. */
active proctype early_release()
{
end:	do
	:: atomic { held || backstop -> timer_set = false; end_hold() }
	od
}

inline detach()
{
	attached = false;
	atomic {
		timer_set = false;
		if
		:: held && BUG == NO_POLL_AT_DETACH -> held = false
		:: (held && BUG != NO_POLL_AT_DETACH) || backstop -> end_hold()
		:: else
		fi
	};
	!timer_running || BUG == TIMER_NOT_AWAITED
}

active proctype owner()
{
	if
	:: skip
	:: detach()		/* rmmod, under traffic */
	:: detach();		/* the last QP goes, and then the CQ */
		has_qp = false;
		atomic { !polling -> disabled = true; scheduled = false };
		freed = true
	fi;
	timeout;
	assert(freed || (!queued && armed == FOR_ANY))
}
