# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# In a guest: NFS over RDMA, iSER and SRP, both ends. Source fabric.sh first, and
# bring one adapter up. Each *_up sets DISK to something that fio can use.

LIO=/sys/kernel/config/target
LIO_DISK=$LIO/core/iblock_0/disk
LIO_NULLB=/sys/kernel/config/nullb/nullb1
IQN=iqn.2027-01.example:ib-dim
ISER_GROUP=$LIO/iscsi/$IQN/tpgt_1
NFSD=/proc/fs/nfsd

# The export table is filled in directly, so that no daemon is needed.
nfs_export() {
	local forever=2147483647 flags=$((0x2412)) # fsid, no_subtree_check, async, insecure

	modprobe -a nfsd rpcrdma
	# Without a place to list its clients in, the server cannot end its grace period.
	mkdir -p /mnt/export /var/lib/nfs/v4recovery
	mount -t tmpfs tmpfs /mnt/export
	mount -t nfsd nfsd $NFSD
	set_attributes $NFSD versions=-3 'portlist=rdma 20049' threads=4 v4_end_grace=Y
	set_attributes /proc/net/rpc "auth.unix.ip/channel=nfsd $INITIATOR_ADDRESS $forever guest" \
		"nfsd.export/channel=guest /mnt/export $forever $flags 0 0 0" \
		"nfsd.fh/channel=guest 1 \\x00000000 $forever /mnt/export"
	truncate -s 64M /mnt/export/file
}

nfs_unexport() {
	set_attributes $NFSD threads=0
	umount $NFSD
	umount -l /mnt/export
}

nfs_up() {
	on_target nfs_export
	modprobe -a nfsv4 rpcrdma
	mkdir -p /mnt/nfs
	mount -i -t nfs4 "$ADDRESS:/" /mnt/nfs \
		-o "vers=4.2,proto=rdma,port=20049,addr=$ADDRESS,clientaddr=$INITIATOR_ADDRESS"
	DISK=/mnt/nfs/file
}

nfs_down() {
	[[ ! -e /mnt/nfs/file ]] || umount /mnt/nfs
	on_target nfs_unexport
}

# lio_export PORTAL-GROUP [SETTING=VALUE...]: of a null_blk disk with those settings.
lio_export() {
	modprobe target_core_iblock
	nullb_up $LIO_NULLB "${@:2}"
	mkdir -p $LIO_DISK "$1/lun/lun_0"
	set_attributes $LIO_DISK control=udev_path=/dev/nullb1 enable=1
	ln -s $LIO_DISK "$1/lun/lun_0/disk"
}

lio_unexport() {
	rm "$1/lun/lun_0/disk"
	rmdir "$1"{/lun/lun_0,} "${1%/*}" $LIO_DISK ${LIO_DISK%/*} $LIO_NULLB
}

find_scsi_disk() {
	find_disk /dev/sd?
}

no_scsi_disk() {
	! compgen -G '/dev/sd?' >/dev/null
}

iscsi() {
	setsid -w "$@"
}

iser_export() {
	modprobe ib_isert
	lio_export $ISER_GROUP "$@"
	mkdir "$ISER_GROUP/np/$ADDRESS:3260"
	set_attributes $ISER_GROUP "np/$ADDRESS:3260/iser=1" attrib/authentication=0 \
		attrib/generate_node_acls=1 attrib/demo_mode_write_protect=0 enable=1
}

iser_unexport() {
	rmdir "$ISER_GROUP/np/$ADDRESS:3260"
	lio_unexport $ISER_GROUP
}

# iser_up [NULL_BLK-SETTING=VALUE...]
iser_up() {
	on_target iser_export "$@"
	modprobe -a ib_iser sd_mod
	mkdir -p /run/lock/iscsi
	echo "InitiatorName=$IQN-initiator" >/etc/iscsi/initiatorname.iscsi
	iscsi iscsid
	iscsi iscsiadm -m node -T $IQN -p "$ADDRESS" -I iser -o new >/dev/null
	iscsi iscsiadm -m node -T $IQN --login >/dev/null
	wait_until find_scsi_disk
}

iser_down() {
	iscsi iscsiadm -m node --logout >/dev/null
	iscsi iscsiadm -k 0
	on_target iser_unexport
}

# Print the GUID of its service.
srp_export() {
	local adapter=(/sys/class/infiniband/*) port group

	modprobe ib_srpt
	port=$(cut -d: -f5- "${adapter[0]}/ports/1/gids/0")
	group=$LIO/srpt/$port/$port
	lio_export "$group" "$@"
	# ib_srpt names a session after its own end of the connection.
	mkdir -p "$group/acls/$ADDRESS/lun_0"
	ln -s "$group/lun/lun_0" "$group/acls/$ADDRESS/lun_0/lun"
	set_attributes $LIO/srpt discovery_auth/rdma_cm_port=5555 "$port/$port/enable=1"
	cat /sys/module/ib_srpt/parameters/srpt_service_guid
}

srp_unexport() {
	local group=("$LIO"/srpt/*:*/*:*)

	set_attributes $LIO/srpt discovery_auth/rdma_cm_port=0
	rm "${group[0]}/acls/$ADDRESS/lun_0/lun"
	rmdir "${group[0]}/acls/$ADDRESS"{/lun_0,}
	lio_unexport "${group[0]}"
	rmdir $LIO/srpt
	rmmod ib_srpt
}

# srp_up [NULL_BLK-SETTING=VALUE...]
srp_up() {
	local adapter=(/sys/class/infiniband/*) service

	service=$(on_target srp_export "$@")
	modprobe -a ib_srp sd_mod
	echo "id_ext=${service#0x},ioc_guid=${service#0x},dest=$ADDRESS:5555" \
		>"/sys/class/infiniband_srp/srp-${adapter[0]##*/}-1/add_target"
	wait_until find_scsi_disk
}

srp_down() {
	set_attributes /sys/class/srp_remote_ports/port-* delete=1
	wait_until no_scsi_disk
	rmmod ib_srp
	on_target srp_unexport
}
