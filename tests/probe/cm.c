// SPDX-License-Identifier: GPL-2.0
/*
 * Commands that each play out one awkward connection through rdma_cm, to the
 * guest's own address. They fail with -ETIMEDOUT if an event does not come.
 */
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#include "probe.h"

#define GUEST_ADDRESS 0xc0000201	/* 192.0.2.1, as in tools/guest/fabric.sh */
#define SERVICE_PORT 7471
#define TIMEOUT_MS 5000
#define READS_OFFERED 3

enum { ACTIVE, PASSIVE, LISTENER, NR_ENDS };

struct scene {
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct rdma_cm_id *ids[NR_ENDS];
	unsigned long seen[NR_ENDS];	/* a bit for each rdma_cm_event_type */
	wait_queue_head_t changed;
	u8 reads_allowed;	/* to the passive side */
};

static int cm_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct scene *scene = id->context;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		scene->ids[PASSIVE] = id;
		scene->reads_allowed = event->param.conn.initiator_depth;
	}
	smp_mb__before_atomic();	/* whoever sees the bit uses the id */
	set_bit(event->event,
		&scene->seen[id == scene->ids[ACTIVE] ? ACTIVE : PASSIVE]);
	wake_up(&scene->changed);
	return 0;
}

static int await(struct scene *scene, int end, enum rdma_cm_event_type event)
{
	return wait_event_timeout(scene->changed,
				  test_bit_acquire(event, &scene->seen[end]),
				  msecs_to_jiffies(TIMEOUT_MS)) ? 0 : -ETIMEDOUT;
}

static int create_id(struct scene *scene, int end)
{
	struct rdma_cm_id *id = rdma_create_id(&init_net, cm_event, scene,
					       RDMA_PS_TCP, IB_QPT_RC);

	if (!IS_ERR(id))
		scene->ids[end] = id;
	return PTR_ERR_OR_ZERO(id);
}

static void destroy_id(struct scene *scene, int end)
{
	struct rdma_cm_id *id = scene->ids[end];

	if (!id)
		return;
	if (id->qp)
		rdma_destroy_qp(id);
	rdma_destroy_id(id);
	scene->ids[end] = NULL;
}

static int create_qp(struct scene *scene, int end)
{
	struct ib_qp_init_attr attr = {
		.send_cq = scene->cq,
		.recv_cq = scene->cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1 },
		.qp_type = IB_QPT_RC,
	};

	return rdma_create_qp(scene->ids[end], scene->pd, &attr);
}

/* Connect, and if anyone is to listen, wait until the request has reached them. */
static int request(struct scene *scene, bool listen)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(GUEST_ADDRESS),
		.sin_port = htons(SERVICE_PORT),
	};
	struct sockaddr *service = (struct sockaddr *)&address;
	struct rdma_cm_id **ids = scene->ids;
	struct rdma_conn_param param = { .responder_resources = READS_OFFERED };
	int err = 0;

	if (listen) {
		err = create_id(scene, LISTENER);
		err = err ?: rdma_bind_addr(ids[LISTENER], service);
		err = err ?: rdma_listen(ids[LISTENER], 1);
	}
	err = err ?: create_id(scene, ACTIVE);
	err = err ?: rdma_resolve_addr(ids[ACTIVE], NULL, service, TIMEOUT_MS);
	err = err ?: await(scene, ACTIVE, RDMA_CM_EVENT_ADDR_RESOLVED);
	err = err ?: rdma_resolve_route(ids[ACTIVE], TIMEOUT_MS);
	err = err ?: await(scene, ACTIVE, RDMA_CM_EVENT_ROUTE_RESOLVED);
	err = err ?: create_qp(scene, ACTIVE);
	err = err ?: rdma_connect(ids[ACTIVE], &param);
	if (err || !listen)
		return err;
	return await(scene, PASSIVE, RDMA_CM_EVENT_CONNECT_REQUEST) ?:
	       create_qp(scene, PASSIVE);
}

static int accept(struct scene *scene)
{
	struct rdma_conn_param param = {};
	int err;

	rdma_lock_handler(scene->ids[PASSIVE]);
	err = rdma_accept(scene->ids[PASSIVE], &param);
	rdma_unlock_handler(scene->ids[PASSIVE]);
	return err;
}

static int double_close(struct scene *scene)
{
	int err = accept(scene);
	int i;

	err = err ?: await(scene, ACTIVE, RDMA_CM_EVENT_ESTABLISHED);
	err = err ?: await(scene, PASSIVE, RDMA_CM_EVENT_ESTABLISHED);
	for (i = 0; i < 2 && !err; i++) {
		err = rdma_disconnect(scene->ids[ACTIVE]);
		err = err ?: rdma_disconnect(scene->ids[PASSIVE]);
	}
	err = err ?: await(scene, ACTIVE, RDMA_CM_EVENT_DISCONNECTED);
	return err ?: await(scene, PASSIVE, RDMA_CM_EVENT_DISCONNECTED);
}

static int await_rejection(struct scene *scene)
{
	return await(scene, ACTIVE, RDMA_CM_EVENT_REJECTED);
}

static int reject(struct scene *scene)
{
	return rdma_reject(scene->ids[PASSIVE], "no", 2,
			   IB_CM_REJ_CONSUMER_DEFINED) ?: await_rejection(scene);
}

static int reset_active(struct scene *scene)
{
	destroy_id(scene, ACTIVE);
	return accept(scene);
}

static int reset_listener(struct scene *scene)
{
	destroy_id(scene, LISTENER);
	return await_rejection(scene) ?: accept(scene);
}

static int play(struct probe *probe, bool listen, int (*act)(struct scene *))
{
	struct ib_cq_init_attr cq_attr = { .cqe = 8 };
	struct scene scene = {};
	int end, err;

	init_waitqueue_head(&scene.changed);
	scene.pd = ib_alloc_pd(probe->device, 0);
	if (IS_ERR(scene.pd))
		return PTR_ERR(scene.pd);
	scene.cq = ib_create_cq(probe->device, NULL, NULL, NULL, &cq_attr);
	err = PTR_ERR_OR_ZERO(scene.cq);
	if (!err) {
		err = request(&scene, listen) ?: act(&scene);
		probe_reply(probe, "reads_allowed %u", scene.reads_allowed);
		for (end = LISTENER; end >= ACTIVE; end--)
			destroy_id(&scene, end);
		ib_destroy_cq(scene.cq);
	}
	ib_dealloc_pd(scene.pd);
	return err;
}

int probe_cm_double_close(struct probe *probe, const struct probe_args *args)
{
	return play(probe, true, double_close);
}

int probe_cm_reject(struct probe *probe, const struct probe_args *args)
{
	return play(probe, true, reject);
}

int probe_cm_no_listener(struct probe *probe, const struct probe_args *args)
{
	return play(probe, false, await_rejection);
}

/* These two fail as the late rdma_accept() does. */
int probe_cm_reset_active(struct probe *probe, const struct probe_args *args)
{
	return play(probe, true, reset_active);
}

int probe_cm_reset_listener(struct probe *probe, const struct probe_args *args)
{
	return play(probe, true, reset_listener);
}
