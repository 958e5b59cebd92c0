// SPDX-License-Identifier: GPL-2.0
/* Switching an adapter on and off. */
#include <linux/module.h>

#include "hcasim.h"

/* hcasim_rvt is loaded on demand, so that the other families need no rdmavt. */
static const struct hcasim_engine *get_engine(struct hcasim_adapter *adapter)
{
	const struct hcasim_engine *engine = &hcasim_own_engine;

	if (adapter->family->rdmavt)
		engine = symbol_request(hcasim_rvt_engine);
	if (!engine)
		pr_err("%s: this family needs the hcasim_rvt module\n",
		       hcasim_adapter_name(adapter));
	return engine;
}

static void put_engine(struct hcasim_adapter *adapter)
{
	if (adapter->family->rdmavt)
		symbol_put(hcasim_rvt_engine);
}

int hcasim_adapter_power_on(struct hcasim_adapter *adapter)
{
	struct ib_device *ibdev;
	int err;

	lockdep_assert_held(&adapter->mutex);
	if (adapter->ibdev)
		return 0;

	adapter->family = &hcasim_families[adapter->settings.family];
	if (adapter->family->check) {
		err = adapter->family->check(hcasim_adapter_name(adapter),
					     &adapter->settings);
		if (err)
			return err;
	}
	adapter->engine = get_engine(adapter);
	if (!adapter->engine)
		return -ENOENT;

	WRITE_ONCE(adapter->unplugged, false);
	ibdev = adapter->engine->create(adapter);
	if (IS_ERR(ibdev)) {
		put_engine(adapter);
		return PTR_ERR(ibdev);
	}
	adapter->ibdev = ibdev;
	return 0;
}

void hcasim_adapter_power_off(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (!adapter->ibdev)
		return;

	/* Consumers are about to drain their QPs, which a fault could block. */
	memset(&adapter->settings.faults, 0, sizeof(adapter->settings.faults));
	hcasim_adapter_apply(adapter);

	adapter->engine->destroy(adapter->ibdev);
	put_engine(adapter);
	adapter->ibdev = NULL;
}

/* Make a running device notice that a setting has changed. */
void hcasim_adapter_apply(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (adapter->ibdev)
		adapter->engine->apply_settings(adapter->ibdev);
}

int hcasim_adapter_fire_unarmed(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (!adapter->ibdev)
		return -ENODEV;
	if (adapter->family->rdmavt)
		return -EOPNOTSUPP;
	hcasim_event_fire_unarmed(to_hcasim(adapter->ibdev));
	return 0;
}

static void unplug_work(struct work_struct *work)
{
	struct hcasim_adapter *adapter =
		container_of(work, struct hcasim_adapter, unplug_work);

	mutex_lock(&adapter->mutex);
	if (READ_ONCE(adapter->unplugged))
		hcasim_adapter_power_off(adapter);
	mutex_unlock(&adapter->mutex);
}

void hcasim_adapter_init(struct hcasim_adapter *adapter)
{
	mutex_init(&adapter->mutex);
	INIT_WORK(&adapter->unplug_work, unplug_work);
	adapter->settings = hcasim_families[HCASIM_GENERIC].defaults;
}

void hcasim_adapter_cleanup(struct hcasim_adapter *adapter)
{
	mutex_lock(&adapter->mutex);
	hcasim_adapter_power_off(adapter);
	mutex_unlock(&adapter->mutex);
	cancel_work_sync(&adapter->unplug_work);
}
