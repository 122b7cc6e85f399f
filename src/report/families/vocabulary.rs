//! Words that programs, rather than their users, put in key names.
//!
//! In one pass and bounded memory, `session:1` cannot be told from `alice:1` among a million user
//! names. These words are therefore never counted as values of a varying part while keys stream by.

use std::sync::LazyLock;

use foldhash::HashSet;

const WORDS: &str = "\
    account activity address api app article auth avatar blacklist bull cache captcha cart \
    category celery channel chat city code comment config count counter csrf customer data detail \
    device email event events feed file follow followers following friends geo group hash history \
    horizon idempotency image index info inventory item items job jobs laravel leaderboard level \
    likes limit list lock login logs message messages meta metrics name notification \
    notifications oauth order orders otp page payment permissions phone post posts presence price \
    product products profile query queue queues rank rate ratelimit refresh report reset result \
    rl role room score search sess session sessions settings shop sidekiq sku sms spring stat \
    state stats status stock stream tag tags task tenant throttle timeline tmp token tokens topic \
    user users verify video views worker \
    用户 订单 缓存 商品 会话 配置 购物车 库存 消息 验证码 排行榜";

pub fn is_common(word: &[u8]) -> bool {
    static COMMON: LazyLock<HashSet<&[u8]>> =
        LazyLock::new(|| WORDS.split(' ').map(str::as_bytes).collect());
    COMMON.contains(word)
}
